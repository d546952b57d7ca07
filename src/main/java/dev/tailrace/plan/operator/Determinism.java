package dev.tailrace.plan.operator;

import dev.tailrace.problem.ErrorCode;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexProgram;
import org.apache.flink.table.planner.functions.sql.FlinkSqlOperatorTable;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalCorrelate;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalJoin;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalLookupJoin;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalTemporalJoin;

/** Whether an expression gives the same for a row each time. */
final class Determinism {
    private Determinism() {}

    static boolean of(RexProgram program) {
        return program.getExprList().stream().allMatch(Determinism::of);
    }

    /** PROCTIME() is only a marker, which has no value until another call reads the clock for it. */
    static boolean of(RexNode expression) {
        if (!(expression instanceof RexCall call) || call.getOperator().equals(FlinkSqlOperatorTable.PROCTIME)) {
            return true;
        }
        return call.getOperator().isDeterministic()
                && !call.getOperator().isDynamicFunction()
                && call.getOperands().stream().allMatch(Determinism::of);
    }

    /** Whether the node, given a row to take back, may give other rows than it gave for it, or if that matters other values. */
    static boolean mayNotTakeBack(RelNode node, boolean valuesMatter) {
        if (node.getInputs().size() != 1 || !Changelogs.isUpdating(node.getInput(0))) {
            return false;
        }
        if (node instanceof Calc calc) {
            RexProgram program = calc.getProgram();
            return valuesMatter
                    ? !of(program)
                    : program.getCondition() != null && !of(program.expandLocalRef(program.getCondition()));
        }
        return node instanceof StreamPhysicalLookupJoin
                || (node instanceof StreamPhysicalCorrelate lateral && !of(lateral));
    }

    /** Of the nodes whose outcome {@link Remember} cannot keep. */
    static void refuseWhatCannotBeTakenBack(RelNode node) {
        if (!Changelogs.isUpdating(node)) {
            return;
        }
        if ((node instanceof StreamPhysicalJoin join && !of(join.getCondition()))
                || (node instanceof StreamPhysicalCorrelate lateral && !of(lateral))) {
            throw ErrorCode.SCRIPT_INVALID.failure(
                    "a join's condition or a table function is not deterministic, as with NOW() or RAND(), so a row that changes could not be taken back",
                    "leave that part out of the join, and apply it where the result is read");
        }
        if (node instanceof StreamPhysicalTemporalJoin) {
            throw ErrorCode.SCRIPT_INVALID.failure(
                    "the left side of a temporal join has updates, and the version that an old row was joined with is no longer kept",
                    "use an ordinary JOIN, or look the row up in a jdbc table AS OF a PROCTIME() column");
        }
        if (node instanceof StreamPhysicalLookupJoin lookup && lookup.isAsyncEnabled()) {
            throw ErrorCode.SCRIPT_INVALID.failure(
                    "an asynchronous lookup cannot take back a row that changes",
                    "add the hint /*+ LOOKUP('table' = '...', 'async' = 'false') */");
        }
    }

    private static boolean of(StreamPhysicalCorrelate lateral) {
        return of(lateral.scan().getCall())
                && (lateral.condition().isEmpty() || of(lateral.condition().get()));
    }
}
