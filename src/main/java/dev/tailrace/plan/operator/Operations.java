package dev.tailrace.plan.operator;

import com.google.common.collect.Comparators;
import com.google.common.collect.Streams;
import com.google.common.graph.Traverser;
import com.google.common.primitives.Ints;
import dev.tailrace.connector.operator.Aggregate;
import dev.tailrace.connector.operator.Join;
import dev.tailrace.connector.operator.Materialize;
import dev.tailrace.connector.operator.Normalize;
import dev.tailrace.connector.operator.Operation;
import dev.tailrace.connector.operator.PairChanges;
import dev.tailrace.connector.operator.Rank;
import dev.tailrace.connector.operator.Remember;
import dev.tailrace.connector.operator.RowMapping;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelCollation;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.SingleRel;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexProgram;
import org.apache.flink.streaming.api.operators.ProcessOperator;
import org.apache.flink.streaming.api.transformations.OneInputTransformation;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.planner.codegen.FilterCodeGenerator;
import org.apache.flink.table.planner.codegen.sort.ComparatorCodeGenerator;
import org.apache.flink.table.planner.delegation.PlannerBase;
import org.apache.flink.table.planner.hint.StateTtlHint;
import org.apache.flink.table.planner.plan.nodes.exec.ExecEdge;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.apache.flink.table.planner.plan.nodes.exec.spec.JoinSpec;
import org.apache.flink.table.planner.plan.nodes.exec.stream.StreamExecValues;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalChangelogNormalize;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalGroupAggregate;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalJoin;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalLookupJoin;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalRank;
import org.apache.flink.table.planner.plan.utils.JoinUtil;
import org.apache.flink.table.planner.plan.utils.SortUtil;
import org.apache.flink.table.runtime.generated.GeneratedFilterCondition;
import org.apache.flink.table.runtime.operators.rank.ConstantRankRange;
import org.apache.flink.table.runtime.operators.rank.RankType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.collection.JavaConverters;

/** Says what our operator is to do in the place of one of Flink's nodes. Expressions are Flink's generated code. */
final class Operations {
    private final PlannerBase planner;
    private final TableConfig config;
    private final ClassLoader loader;

    Operations(PlannerBase planner) {
        this.planner = planner;
        this.config = planner.getTableConfig();
        this.loader = planner.getFlinkContext().getClassLoader();
    }

    static RowType typeOf(RelNode node) {
        return FlinkTypeFactory.toLogicalRowType(node.getRowType());
    }

    OwnNode.Step normalize(StreamPhysicalChangelogNormalize node) {
        List<Integer> key = List.copyOf(Ints.asList(node.uniqueKeys()));
        GeneratedFilterCondition filter = node.filterCondition() == null
                ? null
                : FilterCodeGenerator.generateFilterCondition(config, loader, node.filterCondition(), typeOf(node));
        return like(node, new Normalize(typeOf(node), key, filter, timeToLive(null)), List.of(key));
    }

    OwnNode.Step remember(Calc calc) {
        return remember(calc, function(calc));
    }

    /** Flink makes the lookup's operator, on an input with no rows, and ours runs the function in it. */
    @SuppressWarnings("unchecked") // That of a lookup that waits for its answers.
    OwnNode.Step remember(StreamPhysicalLookupJoin lookup) {
        ExecNode<?> exec = lookup.copy(false).translateToExecNode();
        exec.setInputEdges(List.of(ExecEdge.builder()
                .source(new StreamExecValues(config, List.of(), typeOf(lookup.getInput()), "none"))
                .target(exec)
                .build()));
        OneInputTransformation<?, ?> made = (OneInputTransformation<?, ?>) exec.translateToPlan(planner);
        return remember(
                lookup,
                new RowMapping.Lookup(((ProcessOperator<RowData, RowData>) made.getOperator()).getUserFunction()));
    }

    private OwnNode.Step remember(SingleRel node, RowMapping mapping) {
        RowType input = typeOf(node.getInput());
        return like(
                node,
                new Remember(input, typeOf(node), mapping, timeToLive(null)),
                List.of(IntStream.range(0, input.getFieldCount()).boxed().toList()));
    }

    OwnNode.Step join(StreamPhysicalJoin node) {
        JoinSpec spec = node.joinSpec();
        Map<Integer, Long> hinted = StateTtlHint.getStateTtlFromHintOnBiRel(node.getHints());
        Join.Side left = side(node.getLeft(), spec.getLeftKeys(), hinted.get(0));
        Join.Side right = side(node.getRight(), spec.getRightKeys(), hinted.get(1));
        JoinUtil.validateJoinSpec(spec, left.type(), right.type(), true);
        Join join = new Join(
                spec.getJoinType(),
                left,
                right,
                IntStream.range(0, spec.getJoinKeySize())
                        .filter(place -> spec.getFilterNulls()[place])
                        .boxed()
                        .toList(),
                spec.getNonEquiCondition().isEmpty()
                        ? null
                        : JoinUtil.generateConditionFunction(config, loader, spec, left.type(), right.type()));
        return like(node, join, List.of(left.key(), right.key()));
    }

    OwnNode.Step aggregate(StreamPhysicalGroupAggregate node, Optional<Calc> consumer) {
        List<Integer> key = List.copyOf(Ints.asList(node.grouping()));
        // The one row of a grand total must not be given twice.
        Duration timeToLive =
                key.isEmpty() ? Duration.ZERO : timeToLive(StateTtlHint.getStateTtlFromHintOnSingleRel(node.hints()));
        AggregateCalls calls = new AggregateCalls(planner, node, timeToLive);
        Aggregate aggregate = new Aggregate(
                typeOf(node.getInput()),
                key,
                calls.aggregators(),
                calls.resultType(),
                consumer.map(this::function).orElse(null),
                timeToLive);
        return like(node, aggregate, List.of(key));
    }

    /** Empty for what Flink refuses, and for a limit that is read from the rows. */
    Optional<OwnNode.Step> rank(StreamPhysicalRank node) {
        return node.rankType() == RankType.ROW_NUMBER && node.rankRange() instanceof ConstantRankRange range
                ? rank(
                        node,
                        node.partitionKey().asList(),
                        node.orderKey(),
                        range.getRankStart() - 1,
                        range.getRankEnd(),
                        node.outputRankNumber())
                : Optional.empty();
    }

    Optional<OwnNode.Step> limit(Sort node) {
        return node.fetch == null
                ? Optional.empty()
                : rank(
                        node,
                        List.of(),
                        node.getCollation(),
                        SortUtil.getLimitStart(node.offset),
                        SortUtil.getLimitEnd(node.offset, node.fetch),
                        false);
    }

    /** It remembers a key for as long as the operators before it do. */
    OwnNode.Step materialize(RelNode input, List<Integer> key, boolean sendsOldRows, boolean unique) {
        Duration timeToLive = Streams.stream(
                        Traverser.forGraph(RelNode::getInputs).breadthFirst(input))
                .flatMap(node -> node instanceof OwnNode own
                        ? Stream.of(own.step().operation().timeToLive())
                        : Stream.empty())
                .reduce(Duration.ZERO, Comparators::max);
        Operation operation = timeToLive.isZero() && Uniqueness.holds(input, key)
                ? new PairChanges(
                        typeOf(input), key, sendsOldRows, planner.getExecEnv().getParallelism() == 1)
                : new Materialize(typeOf(input), key, sendsOldRows, unique, timeToLive);
        return new OwnNode.Step(operation, Optional.empty(), List.of(key), List.of(key));
    }

    private Optional<OwnNode.Step> rank(
            RelNode node, List<Integer> partition, RelCollation collation, long skipped, long end, boolean numbered) {
        RelNode input = node.getInput(0);
        List<RelFieldCollation> order = collation.getFieldCollations();
        List<RelDataType> types = order.stream()
                .map(field -> input.getRowType()
                        .getFieldList()
                        .get(field.getFieldIndex())
                        .getType())
                .toList();
        // Processing time is in no column: it is the order of arrival.
        boolean byArrival = types.stream().anyMatch(FlinkTypeFactory::isProctimeIndicatorType);
        if (byArrival && order.size() > 1) {
            return Optional.empty();
        }
        Rank rank = new Rank(
                typeOf(input),
                List.copyOf(partition),
                ComparatorCodeGenerator.gen(
                        config,
                        loader,
                        "RankOrder",
                        typeOf(input),
                        SortUtil.getSortSpec(
                                JavaConverters.asScalaBuffer(byArrival ? List.<RelFieldCollation>of() : order))),
                Ints.saturatedCast(Math.max(0, skipped)),
                Ints.saturatedCast(Math.max(0, end)),
                numbered,
                order.size() == 1
                        && FlinkTypeFactory.isTimeIndicatorType(types.get(0))
                        && order.get(0).direction.isDescending(),
                Changelogs.isUpdating(input),
                timeToLive(null));
        List<List<?>> columns = order.stream()
                .<List<?>>map(field -> List.of(field.getFieldIndex(), field.direction, field.nullDirection))
                .toList();
        return Optional.of(new OwnNode.Step(
                rank,
                Optional.empty(),
                List.of(partition, columns, skipped, end, numbered),
                List.of(rank.partition())));
    }

    private Join.Side side(RelNode input, int[] key, @Nullable Long hintedMillis) {
        return new Join.Side(
                typeOf(input), List.copyOf(Ints.asList(key)), Changelogs.isUpdating(input), timeToLive(hintedMillis));
    }

    private RowMapping function(Calc calc) {
        RexProgram program = calc.getProgram();
        return new RowMapping.Calc(org.apache.flink.table.planner.codegen.CalcCodeGenerator$.MODULE$.generateFunction(
                typeOf(calc.getInput()),
                "RowFunction",
                typeOf(calc),
                GenericRowData.class,
                JavaConverters.asScalaBuffer(program.expandList(program.getProjectList())),
                Option.apply(program.getCondition() == null ? null : program.expandLocalRef(program.getCondition())),
                config,
                loader));
    }

    private Duration timeToLive(@Nullable Long hintedMillis) {
        return hintedMillis == null ? config.getIdleStateRetention() : Duration.ofMillis(hintedMillis);
    }

    private static OwnNode.Step like(RelNode planned, Operation operation, List<List<Integer>> keys) {
        return new OwnNode.Step(operation, Optional.of(planned), List.of(keys), keys);
    }
}
