package dev.tailrace.plan.operator;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Streams;
import com.google.common.graph.Traverser;
import com.google.common.primitives.Ints;
import dev.tailrace.connector.operator.ConstantRows;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.core.Exchange;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.planner.delegation.PlannerBase;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalCalc;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalChangelogNormalize;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalCorrelate;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalDropUpdateBefore;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalExchange;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalExpand;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalGroupAggregate;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalJoin;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalLookupJoin;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalRank;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalRel;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalSink;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalTableSourceScan;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalTemporalJoin;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalUnion;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalWatermarkAssigner;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalWindowAggregateBase;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalWindowTableFunction;
import org.apache.flink.table.planner.plan.trait.FlinkRelDistribution;
import org.apache.flink.table.planner.plan.utils.ChangelogPlanUtils;
import org.apache.flink.table.types.DataType;
import org.apache.flink.types.RowKind;

/**
 * Rewrites the optimized tree of each sink. Flink leaves out a retraction wherever it believes that a key will do, and each such
 * belief can be wrong. In the new tree every row is taken back whole, and only the last step before the sink goes by a key.
 *
 * <p>A sink keeps Flink's operators if its updates pass one that we have no counterpart for, such as OVER.
 */
public final class OwnOperators {
    private final Operations operations;
    private final IdentityHashMap<RelNode, Optional<RelNode>> exact = new IdentityHashMap<>();
    private final IdentityHashMap<RelNode, RelNode> planned = new IdentityHashMap<>();

    public OwnOperators(PlannerBase planner) {
        this.operations = new Operations(planner);
    }

    /** The derived key is the one that the sink was told of. Nodes that sinks share stay shared. */
    public RelNode rewrite(StreamPhysicalSink sink, Optional<List<Integer>> derivedKey, boolean sendsOrigin) {
        RelNode input = sink.getInput();
        if (!Changelogs.isUpdating(input)) {
            return asPlanned(sink);
        }
        boolean wantsOldRows =
                sink.tableSink().getChangelogMode(ChangelogMode.all()).contains(RowKind.UPDATE_BEFORE);
        // A sink that goes by a key needs no old values, only the same rows taken back that it was given.
        boolean comparesValues = sink.upsertMaterialize() || (wantsOldRows && !sendsOrigin);
        boolean batched = has(input, node -> combinesRows(node) || Determinism.mayNotTakeBack(node, comparesValues));
        Optional<RelNode> rows = batched || has(input, StreamPhysicalChangelogNormalize.class::isInstance)
                ? exact(input)
                : Optional.empty();
        if (rows.isEmpty()) {
            return asPlanned(sink);
        }
        RelNode changes = rows.get();
        Optional<List<Integer>> key = declaredKey(sink).or(() -> derivedKey);
        if (key.isPresent() && (batched || sink.upsertMaterialize())) {
            changes = own(
                    operations.materialize(changes, key.get(), wantsOldRows, !sink.upsertMaterialize()),
                    input,
                    List.of(changes));
        } else if (!batched && !ChangelogPlanUtils.generateUpdateBefore((StreamPhysicalRel) input)) {
            changes = new StreamPhysicalDropUpdateBefore(input.getCluster(), input.getTraitSet(), changes);
        }
        return sink.copy(false).copy(sink.getTraitSet(), List.of(changes));
    }

    /** A node with the same rows, each of which it takes back whole; empty if there is none. */
    private Optional<RelNode> exact(RelNode node) {
        if (!exact.containsKey(node)) {
            exact.put(
                    node,
                    replace(node)
                            .or(() -> Changelogs.isUpdating(node) ? Optional.empty() : Optional.of(asPlanned(node))));
        }
        return requireNonNull(exact.get(node));
    }

    private Optional<RelNode> replace(RelNode node) {
        Determinism.refuseWhatCannotBeTakenBack(node);
        if (node instanceof Exchange || node instanceof StreamPhysicalDropUpdateBefore) {
            return exact(node.getInput(0));
        }
        if (node instanceof StreamPhysicalJoin join) {
            return exactInputs(node).map(inputs -> own(operations.join(join), node, inputs));
        }
        return Changelogs.isUpdating(node)
                ? byKey(node).or(() -> combining(node)).or(() -> rowByRow(node))
                : Optional.empty();
    }

    private Optional<RelNode> byKey(RelNode node) {
        if (node instanceof StreamPhysicalChangelogNormalize normalize) {
            RelNode input = node.getInput(0) instanceof Exchange shuffle ? shuffle.getInput() : node.getInput(0);
            return Optional.of(own(operations.normalize(normalize), node, List.of(input)));
        }
        return Changelogs.upsertKey(node)
                .flatMap(key -> byKey(new StreamPhysicalChangelogNormalize(
                        node.getCluster(), node.getTraitSet(), node, Ints.toArray(key), null, false, new RexNode[0])));
    }

    private Optional<RelNode> combining(RelNode node) {
        Optional<OwnNode.Step> step = Optional.empty();
        if (node instanceof StreamPhysicalGroupAggregate aggregate) {
            step = Optional.of(operations.aggregate(aggregate, Optional.empty()));
        } else if (node instanceof StreamPhysicalRank rank) {
            step = operations.rank(rank);
        } else if (node instanceof Sort limit) {
            step = operations.limit(limit);
        }
        return step.flatMap(found -> exactInputs(node).map(inputs -> own(found, node, inputs)));
    }

    private Optional<RelNode> rowByRow(RelNode node) {
        if (node instanceof StreamPhysicalTableSourceScan scan) {
            return Optional.of(node).filter(same -> Changelogs.hasOldRows(scan));
        }
        if (node instanceof StreamPhysicalCalc calc) {
            return inputOf(calc)
                    .map(input -> Determinism.of(calc.getProgram())
                            ? on(node, List.of(input))
                            : own(operations.remember(calc), node, List.of(input)));
        }
        if (node instanceof StreamPhysicalLookupJoin lookup) {
            return exactInputs(node).map(inputs -> own(operations.remember(lookup), node, inputs));
        }
        if (node instanceof StreamPhysicalUnion) {
            return exactInputs(node).map(inputs -> byWholeRow(on(node, inputs)));
        }
        boolean repeatable = node instanceof StreamPhysicalExpand
                || node instanceof StreamPhysicalWatermarkAssigner
                || node instanceof StreamPhysicalWindowTableFunction
                || node instanceof StreamPhysicalCorrelate;
        return repeatable ? exactInputs(node).map(inputs -> on(node, inputs)) : Optional.empty();
    }

    /** A grand total must know what divides by it. */
    private Optional<RelNode> inputOf(Calc calc) {
        boolean divides = calc.getProgram().getExprList().stream()
                .anyMatch(expression -> expression.isA(Set.of(SqlKind.DIVIDE, SqlKind.MOD)));
        return divides && calc.getInput() instanceof StreamPhysicalGroupAggregate total && total.grouping().length == 0
                ? exactInputs(total).map(inputs -> own(operations.aggregate(total, Optional.of(calc)), total, inputs))
                : exact(calc.getInput());
    }

    private Optional<List<RelNode>> exactInputs(RelNode node) {
        List<RelNode> inputs = node.getInputs().stream()
                .flatMap(input -> exact(input).stream())
                .toList();
        return Optional.of(inputs).filter(all -> all.size() == node.getInputs().size());
    }

    /** Flink's own node. Only where its input has nothing but inserts can ours give what Flink has planned for. */
    private RelNode asPlanned(RelNode node) {
        RelNode known = planned.get(node);
        if (known == null) {
            List<RelNode> inputs = node.getInputs().stream()
                    .map(input -> inputAsPlanned(node, input))
                    .toList();
            known = node instanceof Values
                    ? new ChainedNode(new ConstantRows(), node, node)
                    : on(node, inputs, node.getTraitSet());
            planned.put(node, known);
        }
        return known;
    }

    private RelNode inputAsPlanned(RelNode node, RelNode input) {
        if (input instanceof Exchange shuffle) {
            RelNode rows = inputAsPlanned(node, shuffle.getInput());
            return rows.equals(inputAsPlanned(shuffle, shuffle.getInput()))
                    ? asPlanned(shuffle)
                    : on(shuffle, List.of(rows), shuffle.getTraitSet());
        }
        // A window takes whole rows back, and must get them before the watermark does, which a batch would not see to.
        boolean remembers = node instanceof StreamPhysicalWindowAggregateBase
                && has(input, below -> Determinism.mayNotTakeBack(below, true))
                && !has(input, OwnOperators::combinesRows);
        return remembers || !Changelogs.isUpdating(input)
                ? exact(input).orElseGet(() -> asPlanned(input))
                : asPlanned(input);
    }

    private static RelNode on(RelNode node, List<RelNode> inputs, RelTraitSet traits) {
        return inputs.equals(node.getInputs()) ? node : node.copy(traits, inputs);
    }

    private static RelNode on(RelNode node, List<RelNode> inputs) {
        return on(node, inputs, Changelogs.whole(node));
    }

    private static RelNode own(OwnNode.Step step, RelNode like, List<RelNode> inputs) {
        return new OwnNode(step, Changelogs.whole(like), inputs, like.getRowType());
    }

    /** Flink deals out an input that has fewer tasks, and a retraction could then overtake its row. */
    private static RelNode byWholeRow(RelNode union) {
        FlinkRelDistribution hash = FlinkRelDistribution.hash(
                IntStream.range(0, union.getRowType().getFieldCount()).toArray(), true);
        return new StreamPhysicalExchange(
                union.getCluster(), union.getTraitSet().plus(hash), union, hash);
    }

    private static Optional<List<Integer>> declaredKey(StreamPhysicalSink sink) {
        ResolvedSchema schema = sink.contextResolvedTable().getResolvedSchema();
        List<String> columns = DataType.getFieldNames(schema.toPhysicalRowDataType());
        return schema.getPrimaryKey()
                .map(key -> key.getColumns().stream().map(columns::indexOf).toList());
    }

    private static boolean combinesRows(RelNode node) {
        return node instanceof StreamPhysicalJoin
                || node instanceof StreamPhysicalTemporalJoin
                || node instanceof StreamPhysicalGroupAggregate
                || node instanceof StreamPhysicalRank
                || node instanceof Sort;
    }

    private static boolean has(RelNode tree, Predicate<RelNode> kind) {
        return Streams.stream(Traverser.forGraph(RelNode::getInputs).breadthFirst(tree))
                .anyMatch(kind);
    }
}
