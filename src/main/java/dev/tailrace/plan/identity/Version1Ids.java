package dev.tailrace.plan.identity;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Sets;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import dev.tailrace.descriptor.PlannedTable;
import dev.tailrace.descriptor.Tables;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.sql.SqlExplainLevel;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.table.planner.plan.utils.FlinkRelOptUtil;

/**
 * How format version 1 named operators: by a hash of Flink's EXPLAIN text, and their place in a walk from the outputs.
 * Only stored state is matched against this. It must give what that release gave, so it does not change.
 *
 * @param operators those that the plan had then, in the walk's order
 */
public record Version1Ids(String fingerprint, List<Transformation<?>> operators) {
    private static final List<String> NAMING_OPTIONS =
            List.of("connector", "database-name", "table-name", "topic", "topic-pattern", "path");
    private static final List<String> SHAPING_OPTIONS = List.of(
            "tailrace.messages",
            "format",
            "value.format",
            "key.format",
            "key.fields",
            "debezium-json.envelope",
            "value.debezium-json.envelope");

    /**
     * Takes the trees as the optimizer left them.
     *
     * @param added the operators that later releases put in
     */
    public static Version1Ids of(
            List<RelNode> roots, Tables tables, List<Transformation<?>> outputs, Collection<Transformation<?>> added) {
        Stream<String> explained = roots.stream()
                .map(root -> FlinkRelOptUtil.toString(
                        root, SqlExplainLevel.EXPPLAN_ATTRIBUTES, false, true, true, false, false, false))
                .map(text -> text.replaceAll(", hints=\\[\\[\\[OPTIONS.*?]]]", ""));
        Stream<String> ends =
                tables.all().map(table -> identity(table) + describe(table, SHAPING_OPTIONS) + table.key());

        List<Transformation<?>> operators = new ArrayList<>();
        Set<Object> seen = Sets.newIdentityHashSet();
        outputs.forEach(output -> TranslatedNode.collect(output, seen, operators));
        operators.removeAll(added);
        return new Version1Ids(hash(Stream.concat(explained, ends)).toString().substring(0, 16), operators);
    }

    /** The server counts here: two shards with the same names must not fence each other's transactions. */
    public static long pipelineId(String name, Tables tables) {
        return hash(Stream.concat(
                        Stream.of(name),
                        tables.all().map(table -> identity(table) + table.option("hostname") + table.option("port"))))
                .asLong();
    }

    /** Today's ids of those operators. */
    List<String> inOrder() {
        return operators.stream().map(Transformation::getUid).toList();
    }

    private static String identity(PlannedTable table) {
        return describe(table, NAMING_OPTIONS)
                + table.option("url").replaceFirst("^[^/]*//[^/]*", "").replaceFirst("\\?.*", "");
    }

    private static String describe(PlannedTable table, List<String> keys) {
        return keys.stream()
                .filter(table.options()::containsKey)
                .map(key -> key + "=" + table.option(key) + ";")
                .collect(joining());
    }

    private static HashCode hash(Stream<String> parts) {
        return Hashing.sha256().hashString(parts.collect(joining("\0")), UTF_8);
    }
}
