package dev.tailrace.plan.time;

import static java.util.Objects.requireNonNull;

import com.google.common.math.LongMath;
import dev.tailrace.connector.time.Lateness;
import dev.tailrace.connector.time.Lateness.Rule;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.rel.RelCollation;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.planner.plan.logical.CumulativeWindowSpec;
import org.apache.flink.table.planner.plan.logical.HoppingWindowSpec;
import org.apache.flink.table.planner.plan.logical.LogicalWindow;
import org.apache.flink.table.planner.plan.logical.SlidingGroupWindow;
import org.apache.flink.table.planner.plan.logical.TimeAttributeWindowingStrategy;
import org.apache.flink.table.planner.plan.logical.TumblingGroupWindow;
import org.apache.flink.table.planner.plan.logical.TumblingWindowSpec;
import org.apache.flink.table.planner.plan.logical.WindowAttachedWindowingStrategy;
import org.apache.flink.table.planner.plan.logical.WindowSpec;
import org.apache.flink.table.planner.plan.logical.WindowingStrategy;
import org.apache.flink.table.planner.plan.metadata.FlinkRelMetadataQuery;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalGroupWindowAggregateBase;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalIntervalJoin;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalMatch;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalOverAggregateBase;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalRank;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalRel;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalTemporalJoin;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalTemporalSort;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalWindowAggregate;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalWindowDeduplicate;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalWindowJoin;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalWindowRank;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalWindowTableFunction;
import org.apache.flink.table.planner.plan.utils.AggregateUtil;
import org.apache.flink.table.planner.plan.utils.ChangelogPlanUtils;
import org.apache.flink.table.runtime.util.TimeWindowUtil;
import org.jspecify.annotations.Nullable;

/** Which rows are too late for each of Flink's operators on event time. */
final class LatenessRules {
    private LatenessRules() {}

    /** Empty if the node drops none of that input's. The zone is the session's. */
    static Optional<Lateness> of(RelNode node, int input, ZoneId zone) {
        if (!((StreamPhysicalRel) node).requireWatermark()
                && !(node instanceof StreamPhysicalRank)
                && !(node instanceof StreamPhysicalTemporalSort)) {
            return Optional.empty();
        }
        Optional<WindowingStrategy> windows = windowsOf(node, input);
        if (windows.isPresent()) {
            return ofWindows(windows.get(), zone);
        }
        if (node instanceof StreamPhysicalGroupWindowAggregateBase legacy) {
            return ofGroupWindow(legacy, zone);
        }
        return ruleOf(node, input).flatMap(rule -> rowtimeOf(node, input).map(column -> Lateness.of(rule, column)));
    }

    /** Behind an interval join there are two, and a node that sorts says which it goes by. */
    private static Optional<Integer> rowtimeOf(RelNode node, int input) {
        List<RelDataTypeField> fields = node.getInput(input).getRowType().getFieldList();
        return orderOf(node)
                .map(order -> order.getKeys().stream().limit(1))
                .orElseGet(() -> fields.stream().map(RelDataTypeField::getIndex))
                .filter(column -> FlinkTypeFactory.isRowtimeIndicatorType(
                        fields.get(column).getType()))
                .findFirst();
    }

    private static Optional<RelCollation> orderOf(RelNode node) {
        if (node instanceof StreamPhysicalOverAggregateBase over) {
            return Optional.of(over.logicWindow().groups.get(0).orderKeys);
        }
        if (node instanceof StreamPhysicalMatch match) {
            return Optional.of(match.getLogicalMatch().orderKeys());
        }
        return node instanceof StreamPhysicalTemporalSort sort ? Optional.of(sort.getCollation()) : Optional.empty();
    }

    private static Optional<Rule> ruleOf(RelNode node, int input) {
        if (node instanceof StreamPhysicalWindowTableFunction function) {
            return Optional.of(isAligned(function) ? Rule.NEVER : Rule.BEFORE_WATERMARK);
        }
        if (node instanceof StreamPhysicalIntervalJoin) {
            return Optional.of(Rule.BEFORE_WATERMARK);
        }
        if (node instanceof StreamPhysicalTemporalJoin) {
            // A late version still serves the rows that come after it.
            return Optional.of(input == 0 ? Rule.BEFORE_WATERMARK : Rule.NEVER);
        }
        if (node instanceof StreamPhysicalRank rank) {
            return Optional.of(Rule.BEFORE_WATERMARK)
                    .filter(rule -> rank.sortOnRowTime() && ChangelogPlanUtils.isInsertOnly(rank));
        }
        return orderOf(node).map(order -> Rule.UP_TO_WATERMARK);
    }

    /** Such a function only notes each row's windows, and waits for no watermark. */
    private static boolean isAligned(StreamPhysicalWindowTableFunction function) {
        return requireNonNull(FlinkRelMetadataQuery.reuseOrCreate(
                                function.getCluster().getMetadataQuery())
                        .getRelWindowProperties(function))
                .getWindowSpec()
                .isAlignedWindow();
    }

    private static Optional<WindowingStrategy> windowsOf(RelNode node, int input) {
        if (node instanceof StreamPhysicalWindowAggregate aggregate) {
            return Optional.of(aggregate.windowing());
        }

        if (node instanceof StreamPhysicalWindowRank rank) {
            return Optional.of(rank.windowing());
        }
        if (node instanceof StreamPhysicalWindowDeduplicate first) {
            return Optional.of(first.getWindowingStrategy());
        }
        return node instanceof StreamPhysicalWindowJoin join
                ? Optional.of(input == 0 ? join.leftWindowing() : join.rightWindowing())
                : Optional.empty();
    }

    private static Optional<Lateness> ofWindows(WindowingStrategy windows, ZoneId session) {
        ZoneId zone = TimeWindowUtil.getShiftTimeZone(windows.getTimeAttributeType(), session);
        if (windows instanceof WindowAttachedWindowingStrategy attached) {
            return Optional.of(new Lateness(Rule.WINDOW_CLOSED, attached.getWindowEnd(), zone, 0, 0));
        }
        int column = ((TimeAttributeWindowingStrategy) windows).getTimeAttributeIndex();
        WindowSpec spec = windows.getWindow();
        if (spec instanceof TumblingWindowSpec tumble) {
            return sliced(column, zone, tumble.getSize(), tumble.getOffset());
        }
        if (spec instanceof HoppingWindowSpec hop) {
            return sliced(column, zone, sliceOf(hop.getSize(), hop.getSlide()), hop.getOffset());
        }
        return spec instanceof CumulativeWindowSpec cumulate
                ? sliced(column, zone, cumulate.getStep(), cumulate.getOffset())
                : Optional.of(Lateness.of(Rule.BEFORE_WATERMARK, column));
    }

    private static Optional<Lateness> ofGroupWindow(StreamPhysicalGroupWindowAggregateBase node, ZoneId session) {
        LogicalWindow window = node.window();
        ZoneId zone = TimeWindowUtil.getShiftTimeZone(
                window.timeAttribute().getOutputDataType().getLogicalType(), session);
        int column = node.getInput()
                .getRowType()
                .getFieldNames()
                .indexOf(window.timeAttribute().getName());
        if (window instanceof TumblingGroupWindow tumble) {
            return sliced(column, zone, AggregateUtil.toDuration(tumble.size()), null);
        }
        return window instanceof SlidingGroupWindow hop
                ? sliced(
                        column,
                        zone,
                        sliceOf(AggregateUtil.toDuration(hop.size()), AggregateUtil.toDuration(hop.slide())),
                        null)
                : Optional.of(Lateness.of(Rule.BEFORE_WATERMARK, column));
    }

    private static Duration sliceOf(Duration size, Duration slide) {
        return Duration.ofMillis(LongMath.gcd(size.toMillis(), slide.toMillis()));
    }

    private static Optional<Lateness> sliced(int column, ZoneId zone, Duration slice, @Nullable Duration offset) {
        return Optional.of(new Lateness(
                Rule.SLICE_CLOSED, column, zone, slice.toMillis(), offset == null ? 0 : offset.toMillis()));
    }
}
