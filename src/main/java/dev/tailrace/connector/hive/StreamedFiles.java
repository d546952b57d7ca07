package dev.tailrace.connector.hive;

import com.google.common.io.Closer;
import dev.tailrace.connector.commit.SinkProgress;
import dev.tailrace.connector.commit.SinkState;
import dev.tailrace.connector.io.Directories;
import dev.tailrace.connector.lake.LakeFence;
import dev.tailrace.connector.lake.Locations;
import dev.tailrace.connector.lake.TableLock;
import dev.tailrace.connector.table.RunOptions;
import dev.tailrace.problem.ErrorCode;
import java.io.IOException;
import java.util.Comparator;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.apache.flink.table.data.RowData;

/**
 * A stream's files on their way into a table. Those of a checkpoint are staged under its id, and are moved in once it is
 * complete. A restart never looks at a file that was moved, so a merge may replace it at any time.
 */
final class StreamedFiles implements AutoCloseable {
    private static final String OPEN = "open";
    private static final String PUBLISHED = "published-";

    private final HiveTable table;
    private final SinkState state;
    private final Path home;
    private final PartFiles parts;
    private final Closer held = Closer.create();
    private final LakeFence fence;

    StreamedFiles(HiveTable table, SinkState state, RunOptions run) throws IOException {
        this.table = table;
        this.state = state;
        this.home = new Path(table.location(), Locations.WORK + "/" + state.id());
        this.parts = new PartFiles(table, new Path(home, OPEN));
        this.fence = new LakeFence(table.output(), run);
        held.register(fence::close);
        try {
            held.register(TableLock.tryAcquire(table.location(), state.id() + ".lock")
                    .orElseThrow(() -> ErrorCode.LAKE_UNREACHABLE.failure(
                            "another service of the same name is writing " + table,
                            "stop it, or give this one its own TAILRACE_NAME")));
            resume();
        } catch (IOException | RuntimeException e) {
            held.close();
            throw e;
        }
    }

    private void resume() throws IOException {
        long published =
                numbered(PUBLISHED).stream().max(Comparator.naturalOrder()).orElse(0L);
        long sealed = state.progress().sealed();
        // What the state holds must be staged, or be in the table.
        new SinkProgress(
                        sealed, numbered("").contains(sealed) ? state.progress().written() : sealed)
                .check(published, table + " in " + table.location(), "delete that directory");
        if (sealed > 0) {
            fence.checkBeforeRows();
        }
        moveIn(sealed);
        state.written(sealed);
        for (FileStatus child : Directories.children(home)) {
            if (child.isDir()) {
                home.getFileSystem().delete(child.getPath(), true);
            }
        }
    }

    void write(RowData row) throws IOException {
        parts.write(row);
    }

    /** Returns the partitions that this checkpoint has files for. */
    Set<String> seal(long checkpointId) throws IOException {
        Set<String> partitions = parts.finish();
        if (!partitions.isEmpty()) {
            Directories.rename(new Path(home, OPEN), new Path(home, String.valueOf(checkpointId)));
            state.sealed(checkpointId);
        }
        return partitions;
    }

    /** Comes at every complete checkpoint. */
    void publish(long upToCheckpoint) throws IOException {
        SinkProgress progress = state.progress();
        if (progress.written() > 0 && !home.getFileSystem().exists(new Path(home, PUBLISHED + progress.written()))) {
            throw SinkProgress.behind(table + " in " + table.location());
        }
        if (progress.written() == progress.sealed()) {
            fence.checkWhileIdle();
        } else {
            fence.checkBeforeRows();
            moveIn(upToCheckpoint);
        }
    }

    private void moveIn(long upToCheckpoint) throws IOException {
        FileSystem files = home.getFileSystem();
        for (long checkpoint : numbered("").headSet(upToCheckpoint, true)) {
            files.create(new Path(home, PUBLISHED + checkpoint), FileSystem.WriteMode.OVERWRITE)
                    .close();
            TableFiles.publish(new Path(home, String.valueOf(checkpoint)), table.location());
            for (long older : numbered(PUBLISHED).headSet(checkpoint)) {
                files.delete(new Path(home, PUBLISHED + older), false);
            }
            state.written(checkpoint);
        }
    }

    @Override
    public void close() throws IOException {
        try (held) {
            parts.close();
        }
    }

    private NavigableSet<Long> numbered(String prefix) throws IOException {
        return Directories.children(home).stream()
                .map(child -> child.getPath().getName())
                .filter(name -> name.matches(prefix + "\\d+"))
                .map(name -> Long.valueOf(name.substring(prefix.length())))
                .collect(Collectors.toCollection(TreeSet::new));
    }
}
