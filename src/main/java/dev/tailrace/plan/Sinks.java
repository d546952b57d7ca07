package dev.tailrace.plan;

import static java.util.Objects.requireNonNullElse;

import dev.tailrace.connector.view.ViewSink;
import dev.tailrace.script.Sql;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.ContextResolvedTable;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.operations.QueryOperation;
import org.apache.flink.table.operations.SinkModifyOperation;
import org.apache.flink.table.types.utils.DataTypeUtils;

/** Turns a SELECT into an insert, which is all that the planner takes. */
final class Sinks {
    private static final Pattern WHOLE_TABLE =
            Pattern.compile("(?i)SELECT\\s*\\*\\s*FROM\\s+(?:[^\\s]+\\.)?(?:`((?:[^`]|``)+)`|([\\p{L}\\d_$]+))");

    private final Set<String> viewNames = new HashSet<>();
    private int numberedViews;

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
