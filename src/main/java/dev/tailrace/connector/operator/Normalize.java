package dev.tailrace.connector.operator;

import dev.tailrace.connector.store.Store;
import jakarta.ws.rs.core.Context;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.table.data.util.RowDataUtil;
import org.apache.flink.table.runtime.generated.FilterCondition;
import org.apache.flink.table.runtime.generated.GeneratedFilterCondition;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * Rebuilds a changelog by key: the result is the newest row of each key, if it passes the filter. Every change is passed on at
 * once, with the row that it replaces. So it keeps a row for as long as the table does, whatever expires further on.
 */
public record Normalize(
        RowType type, List<Integer> key, @Nullable GeneratedFilterCondition filter, Duration timeToLive)
        implements Operation {
    @Override
    public Evaluator open(Context context) throws Exception {
        Store store = context.store("rows", Duration.ZERO);
        RowCodec keys = RowCodec.ofKey(type, key);
        RowCodec rows = RowCodec.of(type);
        FilterCondition condition = filter == null ? null : context.open(filter);
        return (input, row) -> {
            boolean stays = RowDataUtil.isAccumulateMsg(row)
                    && (condition == null || condition.apply(FilterCondition.Context.INVALID_CONTEXT, row));
            byte[] after = stays ? rows.encode(row) : null;
            byte[] before = store.replace(keys.key(row), after);
            // A repeat keeps the row from expiring further on.
            if (Arrays.equals(before, after) && timeToLive.isZero()) {
                return;
            }

            if (before != null) {
                context.emit(stays ? RowKind.UPDATE_BEFORE : RowKind.DELETE, rows.decode(before));
            }
            if (stays) {
                RowKind received = row.getRowKind();
                context.emit(before == null ? RowKind.INSERT : RowKind.UPDATE_AFTER, row);
                // Another operator may be handed the same row next.
                row.setRowKind(received);
            }
        };
    }
}
