package dev.tailrace.plan.operator;

import dev.tailrace.connector.operator.Aggregate;
import dev.tailrace.connector.operator.Join;
import dev.tailrace.connector.operator.Normalize;
import dev.tailrace.connector.operator.Operation;
import java.util.Collection;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexProgram;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.flink.table.runtime.operators.join.FlinkJoinType;

/**
 * Proves that no two rows agree in some columns. It believes no declared key and none that Flink derives, only what our own
 * operators make sure of.
 */
final class Uniqueness {
    private Uniqueness() {}

    static boolean holds(RelNode node, Collection<Integer> columns) {
        if (node instanceof Calc calc) {
            return holds(calc.getInput(), copied(calc.getProgram(), columns));
        }
        // A row that expires is never taken back, and its key may come again.
        if (!(node instanceof OwnNode own)
                || !own.step().operation().timeToLive().isZero()) {
            return false;
        }
        Operation operation = own.step().operation();
        if (operation instanceof Normalize normalize) {
            return columns.containsAll(normalize.key());
        }
        if (operation instanceof Aggregate aggregate) {
            return IntStream.range(0, aggregate.key().size()).allMatch(columns::contains);
        }
        return operation instanceof Join join && holdsAfter(join, node.getInput(0), node.getInput(1), columns);
    }

    private static boolean holdsAfter(Join join, RelNode left, RelNode right, Collection<Integer> columns) {
        int leftCount = left.getRowType().getFieldCount();
        boolean byLeft = holds(
                left, columns.stream().filter(column -> column < leftCount).toList());
        if (join.kind() == FlinkJoinType.SEMI || join.kind() == FlinkJoinType.ANTI) {
            return byLeft;
        }
        List<Integer> onRight = columns.stream()
                .filter(column -> column >= leftCount)
                .map(column -> column - leftCount)
                .toList();
        return (byLeft
                        && !join.kind().isRightOuter()
                        && holds(right, join.right().key()))
                || (!join.kind().isLeftOuter()
                        && holds(right, onRight)
                        && holds(left, join.left().key()));
    }

    /** The input's columns that these repeat, perhaps in a wider type that does not pad them. */
    private static List<Integer> copied(RexProgram program, Collection<Integer> columns) {
        return columns.stream()
                .map(column -> program.expandLocalRef(program.getProjectList().get(column)))
                .map(value -> RexUtil.isLosslessCast(value) && value.getType().getSqlTypeName() != SqlTypeName.CHAR
                        ? ((RexCall) value).getOperands().get(0)
                        : value)
                .flatMap(value -> value instanceof RexInputRef input ? Stream.of(input.getIndex()) : Stream.empty())
                .toList();
    }
}
