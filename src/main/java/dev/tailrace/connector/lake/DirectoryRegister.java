package dev.tailrace.connector.lake;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tailrace.connector.commit.SinkProgress;
import dev.tailrace.connector.io.Directories;
import dev.tailrace.connector.owner.Claim;
import dev.tailrace.connector.owner.Output;
import dev.tailrace.connector.owner.Register;
import dev.tailrace.problem.Problem;
import java.io.Closeable;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.flink.core.fs.FSDataOutputStream;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.apache.flink.runtime.fs.hdfs.HadoopFileSystem;
import org.apache.hadoop.fs.Options;
import org.apache.hadoop.hdfs.DistributedFileSystem;

/** A lake table's register: a file for each entry, inside the table's directory, so that it goes when the table does. */
public final class DirectoryRegister implements Register {
    private static final String WRITTEN = "written-";
    private static final String DRAFT = ".";

    private final String table;
    private final Path location;
    private final Path home;

    /** The table is named as messages name it. */
    DirectoryRegister(String table, Path location) {
        this.table = table;
        this.location = location;
        this.home = new Path(location, Locations.WORK + "/owners");
    }

    public static Output outputOf(String kind, String name, Path location, boolean appended) {
        return new Output(kind, name, appended, () -> new DirectoryRegister("the " + kind + " " + name, location));
    }

    /** Before the claim's first rows show. A start with no state then knows of them, whatever its sinks are called. */
    static void noteRows(Register register, Claim claim) {
        register.put(WRITTEN + claim.id(), "");
    }

    @Override
    public Map<String, String> read() {
        Map<String, String> entries = new HashMap<>();
        try {
            for (FileStatus file : Directories.children(home)) {
                if (!file.getPath().getName().startsWith(DRAFT)) {
                    try (InputStream in = home.getFileSystem().open(file.getPath())) {
                        entries.put(file.getPath().getName(), new String(in.readAllBytes(), UTF_8));
                    } catch (FileNotFoundException removedMeanwhile) {
                        // Then it is no entry.
                    }
                }
            }
        } catch (IOException e) {
            throw Locations.failure(location, e);
        }
        return entries;
    }

    @Override
    public void put(String name, String text) {
        Path draft = new Path(home, DRAFT + UUID.randomUUID());
        try (Closeable leftOver = () -> home.getFileSystem().delete(draft, false)) {
            try (FSDataOutputStream out = home.getFileSystem().create(draft, FileSystem.WriteMode.OVERWRITE)) {
                out.write(text.getBytes(UTF_8));
                out.sync();
            }
            if (Locations.isLocal(home)) {
                Directories.rename(draft, new Path(home, name));
            } else {
                Hdfs.replace(draft, new Path(home, name));
            }
        } catch (IOException e) {
            throw Locations.failure(location, e);
        }
    }

    @Override
    public void remove(String name) {
        try {
            home.getFileSystem().delete(new Path(home, name), false);
        } catch (IOException e) {
            throw Locations.failure(location, e);
        }
    }

    @Override
    public Optional<Problem> refusalWithoutState(Claim earlier) {
        return read().containsKey(WRITTEN + earlier.id())
                ? Optional.of(
                        SinkProgress.stateLost(table + " in " + location, "delete that directory to fill it anew"))
                : Optional.empty();
    }

    @Override
    public void close() {}

    /** Its plain rename does not replace a file. */
    private static final class Hdfs {
        static void replace(Path from, Path to) throws IOException {
            ((DistributedFileSystem)
                            ((HadoopFileSystem) FileSystem.getUnguardedFileSystem(to.toUri())).getHadoopFileSystem())
                    .rename(
                            HadoopFileSystem.toHadoopPath(from),
                            HadoopFileSystem.toHadoopPath(to),
                            Options.Rename.OVERWRITE);
        }
    }
}
