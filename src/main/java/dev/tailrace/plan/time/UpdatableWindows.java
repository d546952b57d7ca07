package dev.tailrace.plan.time;

import dev.tailrace.plan.operator.Trees;
import dev.tailrace.problem.ProblemException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.calcite.avatica.util.TimeUnit;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Correlate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Match;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.TableFunctionScan;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.sql.SqlIntervalQualifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.planner.functions.sql.FlinkSqlOperatorTable;
import org.apache.flink.table.planner.plan.nodes.calcite.Sink;
import org.apache.flink.types.RowKind;

/**
 * Where a sink takes updates, a window need never close. Its start and end become ordinary columns, which the optimizer groups,
 * ranks and joins by like any others. A late row then counts, and so does the change or the deletion of an old one.
 */
public final class UpdatableWindows {
    private static final Set<SqlOperator> ALIGNED =
            Set.of(FlinkSqlOperatorTable.TUMBLE, FlinkSqlOperatorTable.HOP, FlinkSqlOperatorTable.CUMULATE);

    private UpdatableWindows() {}

    /** Takes an insert as it was written. */
    public static RelNode in(Sink insert) {
        return takesUpdates(insert.tableSink()) ? open(insert) : insert;
    }

    private static boolean takesUpdates(DynamicTableSink sink) {
        try {
            return !sink.getChangelogMode(ChangelogMode.all()).containsOnly(RowKind.INSERT);
        } catch (ProblemException refused) {
            return false;
        }
    }

    private static RelNode open(RelNode written) {
        RelNode node = withReplaceableFirstRows(GroupWindows.asTableFunction(written));
        if (node instanceof TableFunctionScan scan
                && scan.getCall() instanceof RexCall call
                && ALIGNED.contains(call.getOperator())
                && FlinkTypeFactory.isRowtimeIndicatorType(scan.getRowType()
                        .getFieldList()
                        .get(scan.getRowType().getFieldCount() - 1)
                        .getType())) {
            return withOrdinaryBounds(scan);
        }
        return needsTime(node) ? node : Trees.withChildren(node, UpdatableWindows::open);
    }

    /** The optimizer knows a window's bounds only while they are passed on untouched. They come before its time, which is last. */
    private static RelNode withOrdinaryBounds(TableFunctionScan scan) {
        RexBuilder rex = scan.getCluster().getRexBuilder();
        List<RexNode> columns = new ArrayList<>(rex.identityProjects(scan.getRowType()));
        columns.subList(columns.size() - 3, columns.size() - 1).replaceAll(bound -> ordinary(rex, bound));
        return LogicalProject.create(scan, List.of(), columns, scan.getRowType(), Set.of());
    }

    /** The first row of a key by event time would be final. By an ordinary column, a late one can replace it. */
    private static RelNode withReplaceableFirstRows(RelNode node) {
        if (!(node instanceof Filter filter) || !(filter.getInput() instanceof Project numbered)) {
            return node;
        }
        RexBuilder rex = node.getCluster().getRexBuilder();
        List<RexNode> columns = new ArrayList<>(numbered.getProjects());
        for (int column : RelOptUtil.InputFinder.bits(filter.getCondition())) {
            if (columns.get(column) instanceof RexOver over
                    && over.getKind() == SqlKind.ROW_NUMBER
                    && over.getWindow().orderKeys.stream()
                            .noneMatch(key -> key.getDirection().isDescending())) {
                columns.set(column, over.accept(new RexShuttle() {
                    @Override
                    public RexNode visitInputRef(RexInputRef key) {
                        return FlinkTypeFactory.isRowtimeIndicatorType(key.getType()) ? ordinary(rex, key) : key;
                    }
                }));
            }
        }
        return columns.equals(numbered.getProjects())
                ? node
                : filter.copy(
                        filter.getTraitSet(),
                        List.of(numbered.copy(
                                numbered.getTraitSet(), numbered.getInput(), columns, numbered.getRowType())));
    }

    private static RexNode ordinary(RexBuilder rex, RexNode time) {
        RelDataTypeFactory types = rex.getTypeFactory();
        return rex.makeCall(
                types.createTypeWithNullability(
                        types.createSqlType(time.getType().getSqlTypeName(), 3),
                        time.getType().isNullable()),
                SqlStdOperatorTable.DATETIME_PLUS,
                List.of(
                        time,
                        rex.makeIntervalLiteral(
                                BigDecimal.ZERO, new SqlIntervalQualifier(TimeUnit.SECOND, null, SqlParserPos.ZERO))));
    }

    /** Whether the node may go by its input's time, which a window that stays open does not have. */
    private static boolean needsTime(RelNode node) {
        if (node instanceof Project project) {
            return project.getProjects().stream().anyMatch(UpdatableWindows::goesByTime);
        }
        if (node instanceof Join join) {
            return mentionsRowtime(join.getCondition());
        }
        if (node instanceof Filter filter) {
            return filter.getInput() instanceof Join && mentionsRowtime(filter.getCondition());
        }
        if (node instanceof Correlate lateral) {
            return lateral.getRequiredColumns().asList().stream()
                    .anyMatch(column -> FlinkTypeFactory.isRowtimeIndicatorType(lateral.getLeft()
                            .getRowType()
                            .getFieldList()
                            .get(column)
                            .getType()));
        }
        return node instanceof TableFunctionScan
                || node instanceof Match
                || (node instanceof Sort sort && sort.fetch == null);
    }

    private static boolean goesByTime(RexNode expression) {
        if (expression instanceof RexOver over) {
            return over.getKind() != SqlKind.ROW_NUMBER;
        }
        return expression instanceof RexCall call
                && (call.getOperator().isGroup() || call.getOperands().stream().anyMatch(UpdatableWindows::goesByTime));
    }

    private static boolean mentionsRowtime(RexNode expression) {
        return FlinkTypeFactory.isRowtimeIndicatorType(expression.getType())
                || (expression instanceof RexCall call
                        && call.getOperands().stream().anyMatch(UpdatableWindows::mentionsRowtime));
    }
}
