package dev.tailrace.plan;

import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Problem;
import dev.tailrace.script.Sql;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.SetOp;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;

/** Finds SQL that runs, and probably does not mean what its author thinks. Its meaning is kept; it is only pointed out. */
final class SqlTraps {
    private static final Set<SqlKind> ARITHMETIC =
            EnumSet.of(SqlKind.PLUS, SqlKind.MINUS, SqlKind.TIMES, SqlKind.DIVIDE);

    /** Whether a value is NULL for a row that an outer join found no partner for. */
    private enum Unmatched {
        NO,
        AS_A_COLUMN,
        BY_ARITHMETIC
    }

    private final Set<Problem> found = new LinkedHashSet<>();
    private final Sql sql;

    private SqlTraps(Sql sql) {
        this.sql = sql;
    }

    static List<Problem> in(Insert insert) {
        SqlTraps traps = new SqlTraps(insert.sql());
        traps.visit(insert.tree());
        return List.copyOf(traps.found);
    }

    private void visit(RelNode node) {
        if (node instanceof Project project) {
            project.getProjects().forEach(expression -> checkDivisions(project.getInput(), expression, false, false));
        } else if (node instanceof Aggregate aggregate) {
            aggregate.getAggCallList().stream()
                    .filter(call -> call.getArgList().size() == 1
                            && unmatched(aggregate.getInput(), call.getArgList().get(0)) == Unmatched.BY_ARITHMETIC)
                    .forEach(call -> note(
                            call.getAggregation().getName(),
                            "%s is over arithmetic with a column from an outer join, so rows with no partner are left out of it"
                                    .formatted(call.getAggregation().getName()),
                            "write COALESCE(column, 0) for that column"));
        }
        node.getInputs().forEach(this::visit);
    }

    private void checkDivisions(RelNode input, RexNode expression, boolean wantsFraction, boolean guarded) {
        if (wantsFraction && expression instanceof RexInputRef column && isWholeAverage(input, column.getIndex())) {
            note(
                    "AVG",
                    "AVG of integers is an integer, which drops the fraction before it is stored as one",
                    "write AVG(CAST(a AS DOUBLE))");
        }
        if (!(expression instanceof RexCall call)) {
            return;
        }
        if (call.getKind() == SqlKind.DIVIDE) {
            RexNode divisor = RexUtil.removeCast(call.getOperands().get(1));
            if (wantsFraction && SqlTypeUtil.isIntType(call.getType())) {
                note(
                        "/",
                        "this divides integers, which drops the fraction before it is stored as one",
                        "write CAST(a AS DOUBLE) / b");
            }
            if (!guarded && !(divisor instanceof RexLiteral) && !divisor.isA(List.of(SqlKind.CASE, SqlKind.NULLIF))) {
                note(
                        "/",
                        "a divisor of zero would stop the job, or give a number that MySQL cannot store",
                        "write a / NULLIF(b, 0)");
            }
        }
        boolean fractional = SqlTypeUtil.isApproximateNumeric(call.getType())
                || (SqlTypeUtil.isDecimal(call.getType()) && call.getType().getScale() > 0);
        call.getOperands()
                .forEach(operand -> checkDivisions(
                        input,
                        operand,
                        wantsFraction || fractional,
                        guarded
                                || call.getKind() == SqlKind.CASE
                                || call.getOperator().getName().equals("IF")));
    }

    private static boolean isWholeAverage(RelNode node, int column) {
        if (node instanceof Aggregate aggregate && column >= aggregate.getGroupCount()) {
            AggregateCall call = aggregate.getAggCallList().get(column - aggregate.getGroupCount());
            return call.getAggregation().getKind() == SqlKind.AVG && SqlTypeUtil.isIntType(call.getType());
        }
        if (node instanceof Project project) {
            return project.getProjects().get(column) instanceof RexInputRef input
                    && isWholeAverage(project.getInput(), input.getIndex());
        }
        return (node instanceof Filter || node instanceof Sort || node instanceof SetOp)
                && node.getInputs().stream().anyMatch(input -> isWholeAverage(input, column));
    }

    private static Unmatched unmatched(RelNode node, int column) {
        if (node instanceof Project project) {
            return unmatched(project.getInput(), project.getProjects().get(column));
        }
        if (node instanceof Join join) {
            int leftCount = join.getLeft().getRowType().getFieldCount();
            boolean left = column < leftCount;
            boolean padded = left
                    ? join.getJoinType().generatesNullsOnLeft()
                    : join.getJoinType().generatesNullsOnRight();
            return padded
                    ? Unmatched.AS_A_COLUMN
                    : unmatched(left ? join.getLeft() : join.getRight(), left ? column : column - leftCount);
        }
        return node instanceof Filter filter ? unmatched(filter.getInput(), column) : Unmatched.NO;
    }

    private static Unmatched unmatched(RelNode input, RexNode expression) {
        RexNode bare = RexUtil.removeCast(expression);
        if (bare instanceof RexInputRef column) {
            return unmatched(input, column.getIndex());
        }
        return bare instanceof RexCall call
                        && call.isA(ARITHMETIC)
                        && call.getOperands().stream().anyMatch(operand -> unmatched(input, operand) != Unmatched.NO)
                ? Unmatched.BY_ARITHMETIC
                : Unmatched.NO;
    }

    private void note(String token, String message, String fix) {
        found.add(new Problem(ErrorCode.WARNING, message, fix, sql.locateName(token)));
    }
}
