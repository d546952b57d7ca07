package dev.tailrace.plan.operator;

import dev.tailrace.connector.mysql.MySqlTableSource;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.flink.table.catalog.UniqueConstraint;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalCalc;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalRel;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalTableSourceScan;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalWatermarkAssigner;
import org.apache.flink.table.planner.plan.trait.DeleteKindTrait;
import org.apache.flink.table.planner.plan.trait.ModifyKindSetTrait;
import org.apache.flink.table.planner.plan.trait.UpdateKindTrait;
import org.apache.flink.table.planner.plan.utils.ChangelogPlanUtils;
import org.apache.flink.types.RowKind;

/** What kinds of change a node of the optimized tree gives. */
final class Changelogs {
    private Changelogs() {}

    static boolean isUpdating(RelNode node) {
        return !ChangelogPlanUtils.isInsertOnly((StreamPhysicalRel) node);
    }

    /** The node's traits, saying that each row is taken back whole if any is. */
    static RelTraitSet whole(RelNode node) {
        return isUpdating(node)
                ? node.getTraitSet()
                        .plus(ModifyKindSetTrait.ALL_CHANGES())
                        .plus(UpdateKindTrait.BEFORE_AND_AFTER())
                        .plus(DeleteKindTrait.FULL_DELETE())
                : node.getTraitSet();
    }

    /** The key of a table whose changes cannot be taken back as they come, while the node has only dropped other columns of it. */
    static Optional<List<Integer>> upsertKey(RelNode node) {
        if (node instanceof StreamPhysicalTableSourceScan scan) {
            return givesWholeRows(scan) ? Optional.empty() : primaryKey(scan);
        }
        if (node instanceof StreamPhysicalWatermarkAssigner) {
            return upsertKey(node.getInput(0));
        }
        if (!(node instanceof StreamPhysicalCalc calc) || calc.getProgram().getCondition() != null) {
            return Optional.empty();
        }
        List<Integer> columns = IntStream.range(0, node.getRowType().getFieldCount())
                .mapToObj(calc.getProgram()::getSourceField)
                .toList();
        return upsertKey(calc.getInput())
                .filter(key -> !columns.contains(-1) && columns.containsAll(key))
                .map(key -> key.stream().map(columns::indexOf).toList());
    }

    /** A capture's metadata differ between a row and its retraction, and one with no snapshot takes back rows that it never gave. */
    private static boolean givesWholeRows(StreamPhysicalTableSourceScan scan) {
        return !isUpdating(scan)
                || (hasOldRows(scan)
                        && !(scan.tableSource() instanceof MySqlTableSource capture
                                && !(capture.hasOnlyTableColumns() && capture.startsWithSnapshot())));
    }

    /** Whether an update and a delete each tell the whole old row. */
    static boolean hasOldRows(StreamPhysicalTableSourceScan scan) {
        ChangelogMode mode = ((ScanTableSource) scan.tableSource()).getChangelogMode();
        return !mode.keyOnlyDeletes() && (mode.contains(RowKind.UPDATE_BEFORE) || !mode.contains(RowKind.UPDATE_AFTER));
    }

    private static Optional<List<Integer>> primaryKey(StreamPhysicalTableSourceScan scan) {
        List<String> columns = scan.getRowType().getFieldNames();
        return scan.tableSourceTable()
                .contextResolvedTable()
                .getResolvedSchema()
                .getPrimaryKey()
                .map(UniqueConstraint::getColumns)
                .filter(columns::containsAll)
                .map(key -> key.stream().map(columns::indexOf).toList());
    }
}
