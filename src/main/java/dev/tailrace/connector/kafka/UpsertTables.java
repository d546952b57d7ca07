package dev.tailrace.connector.kafka;

import static java.util.stream.Collectors.joining;

import dev.tailrace.connector.table.TableContexts;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.factories.DynamicTableFactory;

/** An {@code upsert-kafka} table is a {@code kafka} table whose message key is its primary key. */
final class UpsertTables {
    private UpsertTables() {}

    /** Changes the options to those of the plain table. */
    static DynamicTableFactory.Context asPlain(DynamicTableFactory.Context context, Map<String, String> options) {
        ResolvedCatalogTable table = context.getCatalogTable();
        List<String> key = table.getResolvedSchema()
                .getPrimaryKey()
                .orElseThrow(() -> new ValidationException("an 'upsert-kafka' table needs a PRIMARY KEY"))
                .getColumns();
        if (!options.containsKey("key.format") || !options.containsKey("value.format")) {
            throw new ValidationException("an 'upsert-kafka' table needs 'key.format' and 'value.format'");
        }
        if (KafkaOptions.isChangelogFormat(options.get("value.format"))) {
            throw new ValidationException("'value.format' must be a format of plain rows, such as json");
        }
        // Messages become visible once a checkpoint, so there is no flush to configure.
        options.keySet().removeIf(option -> option.startsWith("sink.buffer-flush."));
        options.put(
                "key.fields",
                key.stream()
                        .map(column -> "'" + column.replace("'", "''") + "'")
                        .collect(joining(";")));
        return TableContexts.withTable(
                context,
                new ResolvedCatalogTable(
                        table.getOrigin().copy(options),
                        ResolvedSchema.of(table.getResolvedSchema().getColumns())));
    }
}
