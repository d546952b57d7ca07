package dev.tailrace.connector.io;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.UUID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ConfigurationUtils;

/** Scratch space of the job. */
public final class TemporaryFiles {
    private TemporaryFiles() {}

    /** The task manager's, which for the embedded one is in the state directory. */
    public static Path directory(Configuration taskManager) {
        return Path.of(ConfigurationUtils.parseTempDirectories(taskManager)[0]);
    }

    /** It has no name, so nothing is left of it when the process is killed. */
    public static FileChannel open(Path directory) throws IOException {
        return FileChannel.open(
                directory.resolve(UUID.randomUUID().toString()),
                StandardOpenOption.CREATE_NEW,
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
    }
}
