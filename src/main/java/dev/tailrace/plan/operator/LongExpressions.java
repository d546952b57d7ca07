package dev.tailrace.plan.operator;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Lists;
import com.google.common.hash.Hashing;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Correlate;
import org.apache.calcite.rel.core.Match;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.flink.table.connector.source.abilities.SupportsPartitionPushDown;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalChangelogNormalize;
import org.apache.flink.table.planner.plan.optimize.program.FlinkOptimizeContext;
import org.apache.flink.table.planner.plan.optimize.program.FlinkOptimizeProgram;
import org.apache.flink.table.planner.plan.schema.TableSourceTable;

/**
 * Keeps a long IN or CASE from the optimizer, which compares each of its parts with every other, over and over. Meanwhile
 * it is a call of a function that nothing is known of.
 */
final class LongExpressions {
    private static final int MOST_OPERANDS = 40;

    /** Its arguments stand for the columns that the expression reads. */
    private static final class Hidden extends SqlFunction {
        private final RexNode expression;
        private final List<Integer> columns;

        Hidden(RexNode expression, List<Integer> columns) {
            super(
                    "$HIDDEN_" + Hashing.sha256().hashString(expression.toString(), UTF_8),
                    SqlKind.OTHER_FUNCTION,
                    ReturnTypes.explicit(expression.getType()),
                    null,
                    null,
                    SqlFunctionCategory.SYSTEM);
            this.expression = expression;
            this.columns = columns;
        }

        /** Or the optimizer would compute it where its arguments are constant. */
        @Override
        public boolean isDynamicFunction() {
            return true;
        }
    }

    private LongExpressions() {}

    static <C extends FlinkOptimizeContext> FlinkOptimizeProgram<C> hide() {
        return (root, context) -> keepsExpressionsOutOfReach(root)
                ? root
                : everywhere(root, new RexShuttle() {
                    @Override
                    public RexNode visitCall(RexCall call) {
                        return isLong(call)
                                ? CaseTables.replace(root.getCluster(), call)
                                        .orElseGet(
                                                () -> hidden(root.getCluster().getRexBuilder(), call))
                                : super.visitCall(call);
                    }
                });
    }

    static <C extends FlinkOptimizeContext> FlinkOptimizeProgram<C> reveal() {
        return (root, context) -> everywhere(root, new RexShuttle() {
            @Override
            public RexNode visitCall(RexCall call) {
                RexCall inner = (RexCall) super.visitCall(call);
                return inner.getOperator() instanceof Hidden hidden ? revealed(hidden, inner.getOperands()) : inner;
            }
        });
    }

    /** An expression may be moved into a lookup, a table function, a pattern or a choice of partitions, where it could not be revealed. */
    private static boolean keepsExpressionsOutOfReach(RelNode node) {
        return node instanceof Correlate
                || node instanceof Match
                || (node.getTable() instanceof TableSourceTable table
                        && table.tableSource() instanceof SupportsPartitionPushDown)
                || node.getInputs().stream().anyMatch(LongExpressions::keepsExpressionsOutOfReach);
    }

    private static boolean isLong(RexCall call) {
        return call.isA(Set.of(SqlKind.OR, SqlKind.AND, SqlKind.CASE))
                && call.getOperands().size() > MOST_OPERANDS
                && (call.isA(SqlKind.CASE) || listOf(call).isPresent())
                && Determinism.of(call)
                && !RexOver.containsOver(call)
                && !RexUtil.containsCorrelation(call)
                && RexUtil.SubQueryFinder.find(call) == null;
    }

    /** The values of an IN or a NOT IN, which Flink has spelled out. */
    private static Optional<List<RexNode>> listOf(RexCall call) {
        SqlKind comparison = call.isA(SqlKind.OR) ? SqlKind.EQUALS : SqlKind.NOT_EQUALS;
        if (!call.getOperands().stream().allMatch(part -> part.isA(comparison))) {
            return Optional.empty();
        }
        List<List<RexNode>> pairs = Lists.transform(call.getOperands(), part -> ((RexCall) part).getOperands());
        return Optional.of(Lists.transform(pairs, pair -> pair.get(1)))
                .filter(values -> pairs.stream()
                        .allMatch(pair -> pair.get(0).equals(pairs.get(0).get(0)) && RexUtil.isConstant(pair.get(1))));
    }

    private static RexNode hidden(RexBuilder rex, RexCall call) {
        Map<Integer, RexNode> read = new TreeMap<>();
        call.accept(new RexShuttle() {
            @Override
            public RexNode visitInputRef(RexInputRef column) {
                read.put(column.getIndex(), column);
                return column;
            }
        });
        return rex.makeCall(
                call.getType(),
                new Hidden(call.isA(SqlKind.CASE) ? call : asSet(rex, call), List.copyOf(read.keySet())),
                List.copyOf(read.values()));
    }

    /** Flink's code looks a value up in a set of literals, where it would go through a list of comparisons. */
    private static RexNode asSet(RexBuilder rex, RexCall call) {
        Optional<List<RexNode>> literals = listOf(call)
                .filter(values ->
                        values.stream().allMatch(value -> value instanceof RexLiteral literal && !literal.isNull()));
        if (literals.isEmpty()) {
            return call;
        }
        RexNode search =
                rex.makeIn(((RexCall) call.getOperands().get(0)).getOperands().get(0), literals.get());
        return call.isA(SqlKind.OR) ? search : RexUtil.not(search);
    }

    private static RexNode revealed(Hidden hidden, List<RexNode> arguments) {
        return hidden.expression.accept(new RexShuttle() {
            @Override
            public RexNode visitInputRef(RexInputRef column) {
                return arguments.get(hidden.columns.indexOf(column.getIndex()));
            }
        });
    }

    private static RelNode everywhere(RelNode node, RexShuttle change) {
        List<RelNode> inputs = node.getInputs().stream()
                .map(input -> everywhere(input, change))
                .toList();
        if (node instanceof StreamPhysicalChangelogNormalize latest && latest.filterCondition() != null) {
            return latest.copy(
                    node.getTraitSet(),
                    inputs.get(0),
                    latest.uniqueKeys(),
                    latest.filterCondition().accept(change));
        }
        return (inputs.equals(node.getInputs()) ? node : node.copy(node.getTraitSet(), inputs)).accept(change);
    }
}
