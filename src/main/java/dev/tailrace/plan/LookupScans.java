package dev.tailrace.plan;

import dev.tailrace.plan.operator.Trees;
import java.util.Optional;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Snapshot;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.logical.LogicalTableScan;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.LookupTableSource;
import org.apache.flink.table.planner.plan.abilities.source.SourceAbilityContext;
import org.apache.flink.table.planner.plan.abilities.source.SourceAbilitySpec;
import org.apache.flink.table.planner.plan.schema.TableSourceTable;
import org.apache.flink.table.types.logical.RowType;

/** The optimizer takes a table that two inserts look rows up in for one that both scan, unless their two uses differ. */
final class LookupScans {
    private int uses;

    private record Use(int number) implements SourceAbilitySpec {
        @Override
        public void apply(DynamicTableSource source, SourceAbilityContext context) {}

        @Override
        public Optional<RowType> getProducedType() {
            return Optional.empty();
        }

        @Override
        public boolean needAdjustFieldReferenceAfterProjection() {
            return false;
        }

        @Override
        public String getDigests(SourceAbilityContext context) {
            return "use=" + number;
        }
    }

    RelNode keptApart(RelNode insert) {
        return visit(insert, false);
    }

    private RelNode visit(RelNode node, boolean asOf) {
        if (asOf
                && node instanceof TableScan scan
                && scan.getTable() instanceof TableSourceTable table
                && table.tableSource() instanceof LookupTableSource) {
            SourceAbilitySpec[] use = {new Use(uses++)};
            return LogicalTableScan.create(
                    node.getCluster(), table.copy(table.tableSource(), table.getRowType(), use), scan.getHints());
        }
        return Trees.withChildren(node, child -> visit(child, asOf || node instanceof Snapshot));
    }
}
