package dev.tailrace.connector.jdbc;

import com.google.common.collect.Iterables;
import com.google.common.primitives.Ints;
import dev.tailrace.connector.commit.BatchTarget;
import java.io.Writer;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.connector.jdbc.JdbcConnectionOptions;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.Projection;
import org.apache.flink.table.planner.plan.nodes.calcite.Sink;
import org.apache.flink.table.types.logical.RowType;

/**
 * A MySQL table that the job writes.
 *
 * @param key the positions of the declared key; empty for a table that is only appended to
 * @param named the positions in the INSERT's column list, or all of them. Other columns are left alone
 * @param pipeline names the topic of rejected rows
 * @param kafka the client properties for that topic; empty if the job has no Kafka
 */
record Target(
        JdbcConnectionOptions connection,
        String table,
        RowType type,
        List<Integer> key,
        List<Integer> named,
        String pipeline,
        Map<String, String> kafka)
        implements BatchTarget {
    Target {
        for (String name : Iterables.concat(List.of(table), type.getFieldNames())) {
            // Flink's statements take both for parameters, even between backticks.
            if (name.contains(":") || name.contains("?")) {
                throw new ValidationException(
                        "the JDBC connector cannot write to %s, whose name has a colon or a question mark; rename it"
                                .formatted(JdbcOptions.quote(name)));
            }
        }
    }

    @Override
    public int groupMebibytes() {
        return 16;
    }

    @Override
    public Writer open(Sink sink) {
        List<Integer> filled = IntStream.range(0, type.getFieldCount())
                .filter(column -> named.contains(column) || key.contains(column))
                .boxed()
                .toList();
        RowType narrow = (RowType) Projection.of(Ints.toArray(filled)).project(type);
        List<Integer> all = IntStream.range(0, filled.size()).boxed().toList();
        return new BatchWriter(
                new Target(
                        connection,
                        table,
                        narrow,
                        key.stream().map(filled::indexOf).toList(),
                        all,
                        pipeline,
                        kafka),
                filled,
                sink);
    }

    @Override
    public String toString() {
        return "the MySQL table " + table;
    }

    String quoted() {
        return JdbcOptions.quote(table);
    }

    String column(int position) {
        return JdbcOptions.quote(type.getFieldNames().get(position));
    }
}
