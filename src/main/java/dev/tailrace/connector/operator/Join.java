package dev.tailrace.connector.operator;

import com.google.common.collect.Comparators;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import org.apache.flink.table.runtime.generated.GeneratedJoinCondition;
import org.apache.flink.table.runtime.operators.join.FlinkJoinType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * A join of any kind, on equal keys and a further condition.
 *
 * @param strictKeys the places in the key at which NULL equals nothing
 * @param condition null if there is no further one
 */
public record Join(
        FlinkJoinType kind,
        Side left,
        Side right,
        List<Integer> strictKeys,
        @Nullable GeneratedJoinCondition condition) implements Operation {
    public record Side(RowType type, List<Integer> key, boolean updating, Duration timeToLive)
            implements Serializable {}

    @Override
    public Duration timeToLive() {
        return Comparators.max(left.timeToLive(), right.timeToLive());
    }

    @Override
    public Evaluator open(Context context) throws Exception {
        return new JoinEvaluator(this, context);
    }
}
