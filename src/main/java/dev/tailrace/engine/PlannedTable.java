package dev.tailrace.engine;

import static java.util.stream.Collectors.joining;

import dev.tailrace.connector.hive.HiveTable;
import dev.tailrace.connector.hudi.HudiOptions;
import dev.tailrace.connector.hudi.HudiTable;
import dev.tailrace.connector.mysql.CaptureOptions;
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
        ObjectIdentifier id, ResolvedCatalogTable table, boolean updating, boolean keyedChangelog, Sql definition) {
    private static final List<String> NAMING_OPTIONS =
            List.of("connector", "database-name", "table-name", "topic", "topic-pattern", "path");
    private static final List<String> SHAPING_OPTIONS = List.of(
            CaptureOptions.MESSAGES,
            "format",
            "value.format",
            "key.format",
            "key.fields",
            "debezium-json.envelope",
            "value.debezium-json.envelope");

    public String name() {
        return id.getObjectName();
    }

    public Map<String, String> options() {
        return table.getOptions();
    }

    public ResolvedSchema schema() {
        return table.getResolvedSchema();
    }

    public Optional<HiveTable> asHive() {
        return connector().equals(HiveTable.CONNECTOR) ? Optional.of(HiveTable.of(id, table)) : Optional.empty();
    }

    public Optional<HudiTable> asHudi() {
        return connector().equals(HudiOptions.CONNECTOR)
                ? Optional.of(HudiTable.of(id, table, updating))
                : Optional.empty();
    }

    PlannedTable written(boolean withUpdates, boolean asKeyedChangelog) {
        return new PlannedTable(id, table, withUpdates, asKeyedChangelog, definition);
    }

    public String connector() {
        return option("connector");
    }

    public String option(String key) {
        return options().getOrDefault(key, "");
    }

    public boolean isCaptured() {
        return connector().equals(CaptureOptions.CONNECTOR);
    }

    /** What a Kafka table's metrics call it. */
    public String topicLabel() {
        return option("topic") + option("topic-pattern");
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

    /** Which data this is. Servers and accounts are left out, because they change while the data stays. */
    String identity() {
        return describe(NAMING_OPTIONS)
                + option("url").replaceFirst("^[^/]*//[^/]*", "").replaceFirst("\\?.*", "");
    }

    /** How its rows are keyed and encoded. */
    String shape() {
        return describe(SHAPING_OPTIONS) + key();
    }

    private String describe(List<String> keys) {
        return keys.stream()
                .filter(options()::containsKey)
                .map(key -> key + "=" + option(key) + ";")
                .collect(joining());
    }

    @Override
    public String toString() {
        return name();
    }
}
