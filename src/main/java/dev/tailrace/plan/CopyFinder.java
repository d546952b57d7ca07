package dev.tailrace.plan;

import dev.tailrace.connector.mysql.MySqlTableSource;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.core.Exchange;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexProgram;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.flink.table.planner.plan.nodes.physical.common.CommonPhysicalTableSourceScan;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalCalc;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalDropUpdateBefore;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalMiniBatchAssigner;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalSink;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalWatermarkAssigner;

/** Finds a Kafka sink that gets the captured table's rows unchanged. Only such a topic can be verified and repaired. */
final class CopyFinder {
    private CopyFinder() {}

    /** For each of the sink's columns, the captured table's that it is. Empty unless it has them all, and every row. */
    static Optional<List<Integer>> sourceColumns(StreamPhysicalSink sink) {
        RelNode node = sink.getInput();
        List<Integer> columns =
                IntStream.range(0, node.getRowType().getFieldCount()).boxed().toList();
        while (worksRowByRow(node)) {
            if (node instanceof Calc calc) {
                RexProgram program = calc.getProgram();
                columns = columns.stream()
                        .map(column -> inputOf(
                                program.expandLocalRef(program.getProjectList().get(column))))
                        .toList();
                if (program.getCondition() != null || columns.contains(-1)) {
                    return Optional.empty();
                }
            }
            node = node.getInput(0);
        }
        boolean whole = node instanceof CommonPhysicalTableSourceScan scan
                && scan.tableSource() instanceof MySqlTableSource source
                && source.hasOnlyTableColumns()
                && Set.copyOf(columns).size() == scan.getRowType().getFieldCount();
        return whole ? Optional.of(columns) : Optional.empty();
    }

    static boolean worksRowByRow(RelNode node) {
        return node instanceof StreamPhysicalCalc
                || node instanceof Exchange
                || node instanceof StreamPhysicalDropUpdateBefore
                || node instanceof StreamPhysicalWatermarkAssigner
                || node instanceof StreamPhysicalMiniBatchAssigner;
    }

    static boolean isCapture(RelNode node) {
        return node instanceof CommonPhysicalTableSourceScan scan && scan.tableSource() instanceof MySqlTableSource;
    }

    static boolean readsCapturedTable(RelNode node) {
        return isCapture(node) || node.getInputs().stream().anyMatch(CopyFinder::readsCapturedTable);
    }

    private static int inputOf(RexNode expression) {
        if (expression instanceof RexCall cast
                && cast.getKind() == SqlKind.CAST
                && SqlTypeUtil.equalSansNullability(
                        cast.getType(), cast.getOperands().get(0).getType())) {
            return inputOf(cast.getOperands().get(0));
        }
        return expression instanceof RexInputRef input ? input.getIndex() : -1;
    }
}
