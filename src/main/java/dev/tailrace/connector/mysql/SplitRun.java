package dev.tailrace.connector.mysql;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlSplit;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.table.data.RowData;

/** The reading of one split, done in short steps on the task's thread so that checkpoints get their turn. */
interface SplitRun extends AutoCloseable {
    /** END_OF_INPUT when the split is done. */
    InputStatus step(SourceOutput<RowData> output);

    /** Completes when another step is worth taking, after one that found nothing. */
    default CompletableFuture<Void> available() {
        return CompletableFuture.runAsync(() -> {}, CompletableFuture.delayedExecutor(50, TimeUnit.MILLISECONDS));
    }

    /** The split as it stands after the last step. */
    MySqlSplit state(long checkpointId);

    default void checkpointCompleted(long checkpointId) {}

    @Override
    default void close() {}
}
