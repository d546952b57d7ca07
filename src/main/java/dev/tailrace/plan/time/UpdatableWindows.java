package dev.tailrace.plan.time;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.calcite.avatica.util.TimeUnit;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Correlate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Match;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.TableFunctionScan;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.sql.SqlIntervalQualifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.flink.table.connector.ChangelogMode;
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
        return insert.tableSink().getChangelogMode(ChangelogMode.all()).containsOnly(RowKind.INSERT)
                ? insert
                : open(insert);
    }

    private static RelNode open(RelNode written) {
        RelNode node = GroupWindows.asTableFunction(written);
        if (node instanceof TableFunctionScan scan
                && scan.getCall() instanceof RexCall call
                && ALIGNED.contains(call.getOperator())
                && FlinkTypeFactory.isRowtimeIndicatorType(scan.getRowType()
                        .getFieldList()
                        .get(scan.getRowType().getFieldCount() - 1)
                        .getType())) {
            return withOrdinaryBounds(scan);
        }
        if (needsTime(node)) {
            return node;
        }
        List<RelNode> inputs =
                node.getInputs().stream().map(UpdatableWindows::open).toList();
        return inputs.equals(node.getInputs()) ? node : node.copy(node.getTraitSet(), inputs);
    }

    /** The optimizer knows a window's bounds only while they are passed on untouched. */
    private static RelNode withOrdinaryBounds(TableFunctionScan scan) {
        RexBuilder rex = scan.getCluster().getRexBuilder();
        List<RexNode> columns = new ArrayList<>(rex.identityProjects(scan.getRowType()));
        RexNode noTime = rex.makeIntervalLiteral(
                BigDecimal.ZERO, new SqlIntervalQualifier(TimeUnit.SECOND, null, SqlParserPos.ZERO));
        for (int bound : List.of(columns.size() - 3, columns.size() - 2)) {
            columns.set(
                    bound,
                    rex.makeCall(
                            columns.get(bound).getType(),
                            SqlStdOperatorTable.DATETIME_PLUS,
                            List.of(columns.get(bound), noTime)));
        }
        return LogicalProject.create(scan, List.of(), columns, scan.getRowType(), Set.of());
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
