package dev.tailrace.connector.hudi;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tailrace.connector.io.StateJson;
import dev.tailrace.connector.io.TemporaryFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** A {@link TableFollower} as a Flink source. It has one split, which is the cursor. */
record FollowingSource(HudiTable table, List<String> key) implements Source<RowData, FollowingSource.Place, Boolean> {
    record Place(TableFollower.Cursor cursor) implements SourceSplit {
        @Override
        public String splitId() {
            return "table";
        }
    }

    @Override
    public Boundedness getBoundedness() {
        return key.isEmpty() ? Boundedness.BOUNDED : Boundedness.CONTINUOUS_UNBOUNDED;
    }

    @Override
    public SourceReader<RowData, Place> createReader(SourceReaderContext context) {
        return new Follows(TemporaryFiles.directory(context.getConfiguration()), table, key);
    }

    @Override
    public SplitEnumerator<Place, Boolean> createEnumerator(SplitEnumeratorContext<Place> context) {
        return new Idle();
    }

    @Override
    public SplitEnumerator<Place, Boolean> restoreEnumerator(SplitEnumeratorContext<Place> context, Boolean state) {
        return new Idle();
    }

    @Override
    public SimpleVersionedSerializer<Place> getSplitSerializer() {
        return new AsJson<>(Place.class);
    }

    @Override
    public SimpleVersionedSerializer<Boolean> getEnumeratorCheckpointSerializer() {
        return new AsJson<>(Boolean.class);
    }

    /** A step is never cut by a checkpoint, so none shows half a commit. */
    private static final class Follows implements SourceReader<RowData, Place> {
        private final Path scratch;
        private final HudiTable table;
        private final List<String> key;
        private TableFollower follower;
        private CompletableFuture<Void> due = CompletableFuture.completedFuture(null);

        Follows(Path scratch, HudiTable table, List<String> key) {
            this.scratch = scratch;
            this.table = table;
            this.key = key;
            this.follower = new TableFollower(table, key, scratch, TableFollower.Cursor.START);
        }

        /** Flink calls this, with the restored split, before the start. */
        @Override
        public void addSplits(List<Place> splits) {
            follower = new TableFollower(table, key, scratch, splits.get(0).cursor());
        }

        @Override
        public InputStatus pollNext(ReaderOutput<RowData> output) throws IOException {
            if (!due.isDone()) {
                return InputStatus.NOTHING_AVAILABLE;
            }
            if (follower.step(output::collect)) {
                return InputStatus.MORE_AVAILABLE;
            }
            due = new CompletableFuture<Void>()
                    .completeOnTimeout(null, table.options().get(HudiOptions.CHECK_SECONDS), TimeUnit.SECONDS);
            return key.isEmpty() ? InputStatus.END_OF_INPUT : InputStatus.NOTHING_AVAILABLE;
        }

        @Override
        public CompletableFuture<Void> isAvailable() {
            return due;
        }

        @Override
        public List<Place> snapshotState(long checkpointId) {
            return List.of(new Place(follower.cursor()));
        }

        @Override
        public void start() {}

        @Override
        public void notifyNoMoreSplits() {}

        @Override
        public void close() {}
    }

    private static final class Idle implements SplitEnumerator<Place, Boolean> {
        @Override
        public Boolean snapshotState(long checkpointId) {
            return true;
        }

        @Override
        public void start() {}

        @Override
        public void handleSplitRequest(int reader, @Nullable String host) {}

        @Override
        public void addSplitsBack(List<Place> splits, int reader) {}

        @Override
        public void addReader(int reader) {}

        @Override
        public void close() {}
    }

    private record AsJson<T>(Class<T> type) implements SimpleVersionedSerializer<T> {
        @Override
        public int getVersion() {
            return 1;
        }

        @Override
        public byte[] serialize(T value) {
            return StateJson.write(value).getBytes(UTF_8);
        }

        @Override
        public T deserialize(int version, byte[] json) {
            return StateJson.read(new String(json, UTF_8), type);
        }
    }
}
