package dev.tailrace.script;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableMap;
import dev.tailrace.settings.Settings;
import java.util.Map;

/** The script that table mode runs. Everything after this step is the same as for a user's script. */
public final class TableModeScript {
    /** The source finds the table's columns and encodes each message, so the script holds when they change. */
    private static final String COLUMNS = "`key` BYTES, `value` BYTES";

    private TableModeScript() {}

    public static Script generate(Settings.Table table, Map<String, String> sourceOptions) {
        Map<String, String> sinkOptions = ImmutableMap.of(
                "connector", "kafka",
                "topic", table.topic(),
                "properties.bootstrap.servers", table.kafkaServers(),
                "key.format", "raw",
                "key.fields", "key",
                "value.format", "raw",
                "value.fields-include", "EXCEPT_KEY");
        String source = name("MySQL " + table.database() + "." + table.table());
        String sink = name(table.topic());
        String text = createTable(source, sourceOptions)
                + createTable(sink, sinkOptions)
                + "INSERT INTO %s SELECT * FROM %s;\n".formatted(sink, source);
        return ScriptReader.readGenerated(new ScriptFile("(table mode)", text));
    }

    private static String createTable(String name, Map<String, String> options) {
        String with = options.entrySet().stream()
                .map(option -> string(option.getKey()) + " = " + string(option.getValue()))
                .collect(joining(",\n  "));
        return "CREATE TABLE %s (%s) WITH (\n  %s\n);\n".formatted(name, COLUMNS, with);
    }

    private static String name(String text) {
        return "`" + text.replace("`", "``") + "`";
    }

    private static String string(String text) {
        return "'" + text.replace("'", "''") + "'";
    }
}
