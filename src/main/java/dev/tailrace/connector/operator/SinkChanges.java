package dev.tailrace.connector.operator;

import java.util.Arrays;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * Tells a sink that a key's row has become another.
 *
 * @param sendsOldRows whether an update begins with the row that it replaces
 */
record SinkChanges(Operation.Context context, RowCodec codec, boolean sendsOldRows) {
    /** Null stands for no row. */
    void send(byte @Nullable [] before, byte @Nullable [] after) {
        if (Arrays.equals(before, after)) {
            return;
        }
        if (before != null && (after == null || sendsOldRows)) {
            context.emit(after == null ? RowKind.DELETE : RowKind.UPDATE_BEFORE, codec.decode(before));
        }
        if (after != null) {
            context.emit(before == null ? RowKind.INSERT : RowKind.UPDATE_AFTER, codec.decode(after));
        }
    }
}
