package dev.tailrace.engine;

import static java.util.Objects.requireNonNullElse;

import dev.tailrace.connector.hudi.HudiOptions;
import dev.tailrace.connector.jdbc.JdbcOptions;
import dev.tailrace.connector.kafka.KafkaOptions;
import dev.tailrace.connector.view.ViewSink;
import dev.tailrace.script.Sql;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ContextResolvedTable;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.catalog.UniqueConstraint;
import org.apache.flink.table.operations.QueryOperation;
import org.apache.flink.table.operations.SinkModifyOperation;
import org.apache.flink.table.types.utils.DataTypeUtils;

/** The inserts that the planner is given, for the statements that users write. */
final class Sinks {
    private static final Pattern WHOLE_TABLE =
            Pattern.compile("(?i)SELECT\\s*\\*\\s*FROM\\s+(?:[^\\s]+\\.)?(?:`((?:[^`]|``)+)`|([\\p{L}\\d_$]+))");

    private final Set<String> viewNames = new HashSet<>();
    private int numberedViews;

    /** The insert, with its table as the planner must see it. */
    static SinkModifyOperation asPlanned(SinkModifyOperation insert) {
        ContextResolvedTable table = insert.getContextResolvedTable();
        Map<String, String> options = table.getResolvedTable().getOptions();
        ResolvedSchema schema =
                switch (options.getOrDefault("connector", "")) {
                    case JdbcOptions.CONNECTOR -> lettingNullsThrough(table.getResolvedSchema(), true);
                    case KafkaOptions.CONNECTOR, KafkaOptions.UPSERT_CONNECTOR ->
                        lettingNullsThrough(table.getResolvedSchema(), false);
                    default -> table.getResolvedSchema();
                };
        return new SinkModifyOperation(
                HudiOptions.CONNECTOR.equals(options.get("connector")) ? keyedWithPartition(table) : table.copy(schema),
                insert.getChild(),
                insert.getStaticPartitions(),
                insert.getTargetColumns(),
                insert.isOverwrite(),
                insert.getDynamicOptions());
    }

    /** Flink ends the job at a NULL in a key or a NOT NULL column. Kafka can take that row, and the MySQL sink rejects it. */
    private static ResolvedSchema lettingNullsThrough(ResolvedSchema schema, boolean inEveryColumn) {
        List<String> key =
                schema.getPrimaryKey().map(UniqueConstraint::getColumns).orElse(List.of());
        List<Column> columns = schema.getColumns().stream()
                .map(column -> column.isPhysical() && (inEveryColumn || key.contains(column.getName()))
                        ? column.copy(column.getDataType().nullable())
                        : column)
                .toList();
        return new ResolvedSchema(
                columns, schema.getWatermarkSpecs(), schema.getPrimaryKey().orElse(null));
    }

    /** So that the planner sends the old row when a row moves to another partition. */
    private static ContextResolvedTable keyedWithPartition(ContextResolvedTable table) {
        ResolvedCatalogTable written = table.getResolvedTable();
        ResolvedSchema schema = written.getResolvedSchema();
        List<String> key = HudiOptions.recordKey(written);
        if (key.isEmpty() || !schema.getColumnNames().containsAll(key)) {
            return table;
        }
        Map<String, String> options = new HashMap<>(written.getOptions());
        options.put(HudiOptions.RECORD_KEY.key(), String.join(",", key));

        return table.copy(options)
                .copy(new ResolvedSchema(
                        schema.getColumns(),
                        schema.getWatermarkSpecs(),
                        UniqueConstraint.primaryKey(
                                "key",
                                Stream.concat(
                                                key.stream(),
                                                HudiOptions.partitionKeys(written).stream()
                                                        .filter(schema.getColumnNames()::contains))
                                        .distinct()
                                        .toList())));
    }

    SinkModifyOperation view(Sql select, QueryOperation query) {
        Matcher whole = WHOLE_TABLE.matcher(select.text());
        String name = whole.matches()
                ? requireNonNullElse(whole.group(1), whole.group(2)).replace("``", "`")
                : "";
        while (name.isEmpty() || !viewNames.add(name)) {
            name = "query" + ++numberedViews;
        }
        return into(name, Map.of("connector", ViewSink.CONNECTOR), query);
    }

    /** An insert into a table that has the query's columns. */
    static SinkModifyOperation into(String name, Map<String, String> options, QueryOperation query) {
        ResolvedSchema result = query.getResolvedSchema();
        ResolvedSchema schema = ResolvedSchema.physical(
                result.getColumnNames(),
                result.getColumnDataTypes().stream()
                        .map(type -> DataTypeUtils.removeTimeAttribute(type).nullable())
                        .toList());
        CatalogTable table = CatalogTable.newBuilder()
                .schema(Schema.newBuilder().fromResolvedSchema(schema).build())
                .options(options)
                .build();
        return new SinkModifyOperation(
                ContextResolvedTable.temporary(
                        ObjectIdentifier.of("tailrace", "views", name), new ResolvedCatalogTable(table, schema)),
                query);
    }
}
