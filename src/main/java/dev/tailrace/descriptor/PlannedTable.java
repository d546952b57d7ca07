package dev.tailrace.descriptor;

import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Problem;
import dev.tailrace.script.Sql;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.catalog.UniqueConstraint;

/**
 * A table that the job reads or writes.
 *
 * @param table with the options that its clients really use
 * @param updating whether the job sends it, or takes from it, more than inserts
 * @param keyedChangelog whether it is a topic that keeps a table's changes under the rows' keys
 * @param definition its CREATE TABLE
 */
public record PlannedTable(
        ObjectIdentifier id,
        Descriptor descriptor,
        ResolvedCatalogTable table,
        boolean updating,
        boolean keyedChangelog,
        Sql definition) {

    public String name() {
        return id.getObjectName();
    }

    public Map<String, String> options() {
        return table.getOptions();
    }

    public ResolvedSchema schema() {
        return table.getResolvedSchema();
    }

    public PlannedTable written(boolean withUpdates, boolean asKeyedChangelog) {
        return new PlannedTable(id, descriptor, table, withUpdates, asKeyedChangelog, definition);
    }

    public String connector() {
        return option("connector");
    }

    public String option(String key) {
        return options().getOrDefault(key, "");
    }

    public boolean isCaptured() {
        return descriptor.capturesTable();
    }

    public boolean hasWatermark() {
        return !schema().getWatermarkSpecs().isEmpty();
    }

    public Optional<Descriptor.Topics> topics() {
        return descriptor.topics(this);
    }

    public List<String> columns() {
        return schema().getColumns().stream()
                .filter(Column::isPhysical)
                .map(Column::getName)
                .toList();
    }

    public List<String> key() {
        return schema().getPrimaryKey().map(UniqueConstraint::getColumns).orElse(List.of());
    }

    public List<String> identity() {
        return descriptor.identity(this);
    }

    /** Points a problem at this table's definition. A server that is away is not the script's fault. */
    public Problem blamedFor(Problem problem) {
        return problem.code().isTransient() ? problem : problem.at(definition.location());
    }

    public Problem refusal(String message, String fix) {
        return new Problem(ErrorCode.SCRIPT_INVALID, message, fix, definition.locateName(name()));
    }

    @Override
    public String toString() {
        return name();
    }
}
