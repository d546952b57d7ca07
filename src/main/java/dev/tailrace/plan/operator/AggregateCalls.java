package dev.tailrace.plan.operator;

import dev.tailrace.connector.operator.Aggregator;
import dev.tailrace.connector.operator.Extreme;
import dev.tailrace.connector.operator.FloatingSum;
import dev.tailrace.connector.operator.GeneratedCalls;
import dev.tailrace.connector.operator.Selective;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.planner.codegen.CodeGeneratorContext;
import org.apache.flink.table.planner.codegen.agg.AggsHandlerCodeGenerator;
import org.apache.flink.table.planner.codegen.sort.ComparatorCodeGenerator;
import org.apache.flink.table.planner.delegation.PlannerBase;
import org.apache.flink.table.planner.plan.nodes.exec.spec.SortSpec;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalGroupAggregate;
import org.apache.flink.table.planner.plan.utils.AggregateInfoList;
import org.apache.flink.table.planner.plan.utils.AggregateUtil;
import org.apache.flink.table.runtime.generated.GeneratedRecordComparator;
import org.apache.flink.table.runtime.types.LogicalTypeDataTypeConverter;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import scala.collection.JavaConverters;

/** Chooses how each call of a grouped aggregate is computed. */
final class AggregateCalls {
    private final PlannerBase planner;
    private final RowType input;
    private final List<AggregateCall> calls;
    private final boolean updating;
    private final Duration timeToLive;

    AggregateCalls(PlannerBase planner, StreamPhysicalGroupAggregate node, Duration timeToLive) {
        this.planner = planner;
        this.input = Operations.typeOf(node.getInput());
        this.calls = JavaConverters.seqAsJavaList(node.aggCalls());
        this.updating = Changelogs.isUpdating(node.getInput());
        this.timeToLive = timeToLive;
    }

    RowType resultType() {
        return resultType(IntStream.range(0, calls.size()).boxed().toList());
    }

    /** The calls that need nothing of ours share one piece of generated code. */
    List<Aggregator> aggregators() {
        List<Aggregator> aggregators = new ArrayList<>();
        List<Integer> plain = new ArrayList<>();
        for (int place = 0; place < calls.size(); place++) {
            AggregateCall call = calls.get(place);
            Optional<Aggregator> own = updating ? own(call, place) : Optional.empty();
            if (own.isEmpty() && !call.isDistinct()) {
                plain.add(place);
                continue;
            }
            Aggregator inner = own.isPresent()
                    ? own.get()
                    : generated(List.of(place), List.of(call.withDistinct(false).withFilter(-1)));
            aggregators.add(
                    call.isDistinct() || call.hasFilter()
                            ? new Selective(
                                    inner,
                                    input,
                                    call.filterArg,
                                    call.isDistinct() ? List.copyOf(call.getArgList()) : List.of(),
                                    updating)
                            : inner);
        }
        if (!plain.isEmpty()) {
            aggregators.add(generated(plain, plain.stream().map(calls::get).toList()));
        }
        return aggregators;
    }

    /** Flink's MIN and MAX read the whole group when the extreme leaves, and its sums of floating point drift. */
    private Optional<Aggregator> own(AggregateCall call, int place) {
        if (call.getArgList().size() != 1) {
            return Optional.empty();
        }
        int column = call.getArgList().get(0);
        LogicalType type = input.getTypeAt(column);
        SqlKind kind = call.getAggregation().getKind();
        if (kind == SqlKind.MIN || kind == SqlKind.MAX) {
            GeneratedRecordComparator order = ComparatorCodeGenerator.gen(
                    planner.getTableConfig(),
                    planner.getFlinkContext().getClassLoader(),
                    "ExtremeOrder",
                    RowType.of(type),
                    SortSpec.builder().addField(0, kind == SqlKind.MIN, true).build());
            return Optional.of(new Extreme(input, column, order, place));
        }
        FloatingSum.Result result =
                switch (kind) {
                    case SUM -> FloatingSum.Result.SUM;
                    case SUM0 -> FloatingSum.Result.SUM_OR_ZERO;
                    case AVG -> FloatingSum.Result.AVERAGE;
                    default -> null;
                };
        return result != null && type.is(LogicalTypeFamily.APPROXIMATE_NUMERIC)
                ? Optional.of(new FloatingSum(column, type.is(LogicalTypeRoot.FLOAT), result, place))
                : Optional.empty();
    }

    private Aggregator generated(List<Integer> places, List<AggregateCall> chosen) {
        boolean[] retracts = new boolean[chosen.size()];
        Arrays.fill(retracts, updating);
        AggregateInfoList functions = AggregateUtil.transformToStreamAggregateInfoList(
                planner.getTypeFactory(), input, JavaConverters.asScalaBuffer(chosen), retracts, false, true, true);
        AggsHandlerCodeGenerator generator = new AggsHandlerCodeGenerator(
                        new CodeGeneratorContext(
                                planner.getTableConfig(),
                                planner.getFlinkContext().getClassLoader()),
                        planner.createRelBuilder(),
                        JavaConverters.asScalaBuffer(input.getChildren()),
                        true)
                .needAccumulate();
        return new GeneratedCalls(
                (updating ? generator.needRetract() : generator).generateAggsHandler("Calls", functions),
                RowType.of(Stream.of(functions.getAccTypes())
                        .map(LogicalTypeDataTypeConverter::fromDataTypeToLogicalType)
                        .toArray(LogicalType[]::new)),
                resultType(places),
                List.copyOf(places),
                "call" + places.get(0) + "-",
                timeToLive);
    }

    private RowType resultType(List<Integer> places) {
        return RowType.of(places.stream()
                .map(place -> FlinkTypeFactory.toLogicalType(calls.get(place).getType()))
                .toArray(LogicalType[]::new));
    }
}
