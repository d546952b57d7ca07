package dev.tailrace.plan.operator;

import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexProgram;
import org.apache.flink.table.planner.functions.sql.FlinkSqlOperatorTable;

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
}
