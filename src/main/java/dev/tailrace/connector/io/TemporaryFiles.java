package dev.tailrace.connector.io;

import com.google.common.io.ByteStreams;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.UUID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ConfigurationUtils;

/** Scratch space of the job. */
public final class TemporaryFiles {
    static final int PIECE_BYTES = 1 << 16;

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

    /** In pieces, since the JDK keeps for each thread a native buffer as large as its largest read. */
    public static byte[] read(Path file) throws IOException {
        byte[] content = new byte[Math.toIntExact(Files.size(file))];
        try (InputStream in = Files.newInputStream(file)) {
            for (int at = 0; at < content.length; at += PIECE_BYTES) {
                ByteStreams.readFully(in, content, at, Math.min(PIECE_BYTES, content.length - at));
            }
        }
        return content;
    }
}
