package dev.tailrace.plan.time;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.logical.LogicalFilter;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.logical.LogicalTableFunctionScan;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.planner.calcite.RexTableArgCall;
import org.apache.flink.table.planner.functions.sql.FlinkSqlOperatorTable;
import org.apache.flink.table.planner.functions.sql.SqlWindowTableFunction;

/** Spells the older {@code GROUP BY TUMBLE(...)} and {@code HOP(...)} on event time with the table function of the same name. */
final class GroupWindows {
    private static final Map<SqlOperator, SqlOperator> TABLE_FUNCTIONS = Map.of(
            FlinkSqlOperatorTable.TUMBLE_OLD,
            FlinkSqlOperatorTable.TUMBLE,
            FlinkSqlOperatorTable.HOP_OLD,
            FlinkSqlOperatorTable.HOP);

    private GroupWindows() {}

    /** Takes any node, and changes only the select list of such a query, with what is below it. */
    static RelNode asTableFunction(RelNode node) {
        if (!(node instanceof Project select)) {
            return node;
        }
        Optional<Filter> having =
                Optional.of(select.getInput()).filter(Filter.class::isInstance).map(Filter.class::cast);
        if (!(having.map(Filter::getInput).orElse(select.getInput()) instanceof Aggregate aggregate)
                || !Aggregate.isSimple(aggregate)
                || !(aggregate.getInput() instanceof Project keys)) {
            return node;
        }
        for (int key : aggregate.getGroupSet()) {
            if (keys.getProjects().get(key) instanceof RexCall window
                    && isOnEventTime(window)
                    && !givesRowtime(select)) {
                RelNode groups = aggregate.copy(aggregate.getTraitSet(), List.of(withWindowStart(keys, key, window)));
                RexShuttle bounds = boundsOf(
                        groups, window.getOperands().get(window.getOperands().size() - 1));
                RelNode kept = having.<RelNode>map(filter -> LogicalFilter.create(
                                groups, filter.getCondition().accept(bounds)))
                        .orElse(groups);
                return LogicalProject.create(
                        kept, select.getHints(), bounds.apply(select.getProjects()), select.getRowType(), Set.of());
            }
        }
        return node;
    }

    private static boolean isOnEventTime(RexCall call) {
        return TABLE_FUNCTIONS.containsKey(call.getOperator())
                && call.getOperands().size() == (call.getOperator().equals(FlinkSqlOperatorTable.HOP_OLD) ? 3 : 2)
                && call.getOperands().get(0) instanceof RexInputRef time
                && FlinkTypeFactory.isRowtimeIndicatorType(time.getType());
    }

    private static boolean givesRowtime(Project select) {
        return select.getProjects().stream().anyMatch(GroupWindows::givesRowtime);
    }

    private static boolean givesRowtime(RexNode expression) {
        return expression instanceof RexCall call
                && (call.getOperator().isGroupAuxiliary()
                        ? !call.getOperator().getName().matches(".*_(START|END)")
                        : call.getOperands().stream().anyMatch(GroupWindows::givesRowtime));
    }

    private static RelNode withWindowStart(Project keys, int key, RexCall window) {
        RexBuilder rex = keys.getCluster().getRexBuilder();
        RelDataType rows = keys.getInput().getRowType();
        RexInputRef time = (RexInputRef) window.getOperands().get(0);
        List<RexNode> arguments = new ArrayList<>(window.getOperands());
        arguments.set(
                0,
                rex.makeCall(
                        FlinkSqlOperatorTable.DESCRIPTOR,
                        rex.makeLiteral(rows.getFieldNames().get(time.getIndex()))));
        arguments.add(0, new RexTableArgCall(rows, 0, new int[0], new int[0]));
        RelDataType type = SqlWindowTableFunction.inferRowType(rex.getTypeFactory(), rows, time.getType());
        RelNode scan = LogicalTableFunctionScan.create(
                keys.getCluster(),
                List.of(keys.getInput()),
                rex.makeCall(type, requireNonNull(TABLE_FUNCTIONS.get(window.getOperator())), arguments),
                null,
                type,
                Set.of());
        List<RexNode> columns = new ArrayList<>(keys.getProjects());
        columns.set(key, rex.makeInputRef(scan, rows.getFieldCount()));
        return LogicalProject.create(
                scan, keys.getHints(), columns, keys.getRowType().getFieldNames(), Set.of());
    }

    /** Turns TUMBLE_START and its kin into expressions on the key, which is now the window's start. */
    private static RexShuttle boundsOf(RelNode groups, RexNode size) {
        RexBuilder rex = groups.getCluster().getRexBuilder();
        return new RexShuttle() {
            @Override
            public RexNode visitCall(RexCall call) {
                if (!call.getOperator().isGroupAuxiliary()) {
                    return super.visitCall(call);
                }
                RexNode start = rex.makeInputRef(
                        groups, ((RexInputRef) call.getOperands().get(0)).getIndex());
                RexNode bound = call.getOperator().getName().endsWith("_END")
                        ? rex.makeCall(start.getType(), SqlStdOperatorTable.DATETIME_PLUS, List.of(start, size))
                        : start;
                return rex.ensureType(call.getType(), bound, false);
            }
        };
    }
}
