package dev.tailrace.connector.commit;

import dev.tailrace.connector.table.RunOptions;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.table.types.logical.RowType;

/** Where {@link CheckpointedWrites} writes. */
public interface BatchTarget extends Serializable {
    /** An open target. One thread at a time uses it. */
    interface Writer extends AutoCloseable {
        /** Comes first, with the batches of the restored checkpoint. They may be in the target already. */
        void resume(List<Batch> batches, SinkProgress saved) throws Exception;

        /** Comes at every complete checkpoint, also with no batch. */
        void write(List<Batch> batches) throws Exception;

        /** Comes now and then while there is nothing to write. Stops unless the target is as this writer left it. */
        void check() throws Exception;

        /** Comes last in a batch job. */
        default void finish() throws Exception {}
    }

    /**
     * What a writer is given.
     *
     * @param ordinal tells the sink from the job's others
     */
    record Sink(SinkState state, RunOptions run, int ordinal, MetricGroup metrics, Path scratch) {}

    RowType type();

    /** The columns by which a change replaces an earlier one. With none, every row is kept. */
    List<Integer> key();

    /** How much is held in memory, and so the size of a batch's groups. */
    int groupMebibytes();

    /** Zero for no limit. */
    default long rowsPerSecond() {
        return 0;
    }

    Writer open(Sink sink) throws Exception;
}
