package dev.tailrace.engine;

import static java.util.Objects.requireNonNullElse;

import dev.tailrace.connector.jdbc.JdbcOptions;
import dev.tailrace.connector.kafka.KafkaOptions;
import dev.tailrace.connector.view.ViewSink;
import dev.tailrace.script.Sql;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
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

    /**
     * Flink ends the job at a NULL in a key or a NOT NULL column. Kafka can take that row and the MySQL sink rejects it,
     * so for the planner their columns are nullable.
     */
    static SinkModifyOperation lettingNullsThrough(SinkModifyOperation insert) {
        ContextResolvedTable table = insert.getContextResolvedTable();
        Map<String, String> options = table.getResolvedTable().getOptions();
        ResolvedSchema schema = table.getResolvedSchema();
        boolean jdbc = JdbcOptions.CONNECTOR.equals(options.get("connector"));
        if (!jdbc && !KafkaOptions.isKafka(options)) {
            return insert;
        }
        List<String> key =
                schema.getPrimaryKey().map(UniqueConstraint::getColumns).orElse(List.of());
        List<Column> columns = schema.getColumns().stream()
                .map(column -> column.isPhysical() && (jdbc || key.contains(column.getName()))
                        ? column.copy(column.getDataType().nullable())
                        : column)
                .toList();
        return new SinkModifyOperation(
                table.copy(new ResolvedSchema(
                        columns,
                        schema.getWatermarkSpecs(),
                        schema.getPrimaryKey().orElse(null))),
                insert.getChild(),
                insert.getStaticPartitions(),
                insert.getTargetColumns(),
                insert.isOverwrite(),
                insert.getDynamicOptions());
    }

    SinkModifyOperation view(Sql select, QueryOperation query) {
        Matcher whole = WHOLE_TABLE.matcher(select.text());
        String name = whole.matches()
                ? requireNonNullElse(whole.group(1), whole.group(2)).replace("``", "`")
                : "";
        while (name.isEmpty() || !viewNames.add(name)) {
            name = "query" + ++numberedViews;
        }
        ResolvedSchema result = query.getResolvedSchema();
        ResolvedSchema schema = ResolvedSchema.physical(
                result.getColumnNames(),
                result.getColumnDataTypes().stream()
                        .map(type -> DataTypeUtils.removeTimeAttribute(type).nullable())
                        .toList());
        CatalogTable table = CatalogTable.newBuilder()
                .schema(Schema.newBuilder().fromResolvedSchema(schema).build())
                .options(Map.of("connector", ViewSink.CONNECTOR))
                .build();
        return new SinkModifyOperation(
                ContextResolvedTable.temporary(
                        ObjectIdentifier.of("tailrace", "views", name), new ResolvedCatalogTable(table, schema)),
                query);
    }
}
