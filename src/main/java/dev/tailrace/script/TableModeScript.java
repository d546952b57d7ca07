package dev.tailrace.script;

import static java.util.stream.Collectors.joining;

import dev.tailrace.settings.Settings;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The script that table mode runs. Everything after this step is the same as for a user's script. */
public final class TableModeScript {
    private TableModeScript() {}

    /**
     * One insert from the table into its topic.
     *
     * @param columns Flink SQL types by column name, in the table's order
     */
    public static Script generate(
            Settings.Table table, Map<String, String> columns, List<String> key, Map<String, String> sourceOptions) {
        String schema = Stream.concat(
                        columns.entrySet().stream().map(column -> name(column.getKey()) + " " + column.getValue()),
                        Stream.of("PRIMARY KEY (%s) NOT ENFORCED"
                                .formatted(
                                        key.stream().map(TableModeScript::name).collect(joining(", ")))))
                .collect(joining(",\n  "));
        Map<String, String> sinkOptions = new LinkedHashMap<>();
        sinkOptions.put("connector", "kafka");
        sinkOptions.put("topic", table.topic());
        sinkOptions.put("properties.bootstrap.servers", table.kafkaServers());
        sinkOptions.put("format", table.format());
        if (table.format().equals("debezium-json")) {
            sinkOptions.put("debezium-json.envelope", "full");
        }
        String source = name("MySQL " + table.database() + "." + table.table());
        String sink = name(table.topic());
        String text = createTable(source, schema, sourceOptions)
                + createTable(sink, schema, sinkOptions)
                + "INSERT INTO %s SELECT * FROM %s;\n".formatted(sink, source);
        return ScriptReader.readGenerated(new ScriptFile("(table mode)", text));
    }

    private static String createTable(String name, String schema, Map<String, String> options) {
        String with = options.entrySet().stream()
                .map(option -> string(option.getKey()) + " = " + string(option.getValue()))
                .collect(joining(",\n  "));
        return "CREATE TABLE %s (\n  %s\n) WITH (\n  %s\n);\n".formatted(name, schema, with);
    }

    private static String name(String text) {
        return "`" + text.replace("`", "``") + "`";
    }

    private static String string(String text) {
        return "'" + text.replace("'", "''") + "'";
    }
}
