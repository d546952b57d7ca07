package dev.tailrace.judge;

import dev.tailrace.testbed.Kafka;
import dev.tailrace.testbed.MySql;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;

/** A trial's own database and topics. */
final class Stage {
    private static final AtomicInteger STAGES = new AtomicInteger();

    final String database = "judge" + STAGES.incrementAndGet();

    private final MySql mysql;
    private final Kafka kafka;
    private final Map<List<Object>, Row> rows = new HashMap<>();

    Stage(MySql mysql, Kafka kafka, List<Input> inputs) throws SQLException {
        this.mysql = mysql;
        this.kafka = kafka;
        mysql.execute("CREATE DATABASE " + database);
        mysql.allowWrites(database);
        mysql.execute(
                "USE " + database,
                "CREATE TABLE %s (code BIGINT, n BIGINT)".formatted(Input.CODES),
                "INSERT INTO %s VALUES (0, 3), (1, NULL), (2, 1), (2, 2)".formatted(Input.CODES));
        for (Input input : inputs) {
            mysql.execute("USE " + database, input.forMySql());
            kafka.create(topic(input.name()), 3);
        }
    }

    void apply(List<Trial.Change> changes) throws SQLException {
        List<String> statements = new ArrayList<>(List.of("USE " + database));
        List<ProducerRecord<String, String>> messages = new ArrayList<>();
        for (Trial.Change change : changes) {
            Input input = change.input();
            long id = change.row().id();
            Row after = change.deletes() ? null : change.row();
            Row before = rows.put(List.of(input, id), after);
            if (before != null || after != null) {
                statements.add(
                        after == null
                                ? "DELETE FROM %s WHERE id = %s".formatted(input.name(), id)
                                : "REPLACE INTO %s VALUES %s".formatted(input.name(), after.sql()));
                input.messages(before, after)
                        .forEach(value ->
                                messages.add(new ProducerRecord<>(topic(input.name()), "{\"id\":" + id + "}", value)));
            }
        }
        mysql.execute(statements.toArray(String[]::new));
        kafka.write(messages.stream());
    }

    /** MySQL gets some nested queries wrong, as where it takes NULL for 0 in INTERSECT. So each step is stored before the next. */
    List<String> answer(Query query, boolean distinct) throws SQLException {
        try (Connection connection = mysql.connect();
                Statement statement = connection.createStatement()) {
            statement.execute("USE " + database);
            statement.execute(
                    "SET sql_log_bin = 0, optimizer_switch = 'derived_merge=off,derived_condition_pushdown=off,semijoin=off'");
            return rows(
                    statement,
                    "SELECT %s* FROM %s".formatted(distinct ? "DISTINCT " : "", store(statement, query, "step")));
        }
    }

    List<String> rowsOf(String table) throws SQLException {
        try (Connection connection = mysql.connect();
                Statement statement = connection.createStatement()) {
            return rows(statement, "SELECT * FROM " + database + "." + table);
        }
    }

    private static String store(Statement statement, Query query, String table) throws SQLException {
        List<String> parts = new ArrayList<>();
        for (Query part : query.parts()) {
            parts.add(store(statement, part, table + parts.size()));
        }
        statement.execute(
                "CREATE TABLE IF NOT EXISTS %s (id BIGINT, a BIGINT, b BIGINT, m DECIMAL(38, 2), s VARCHAR(40) COLLATE utf8mb4_0900_bin)"
                        .formatted(table));
        statement.execute("DELETE FROM " + table);
        statement.execute("INSERT INTO %s %s".formatted(table, query.forMySql(parts)));
        return table;
    }

    /** Sorted. */
    private static List<String> rows(Statement statement, String query) throws SQLException {
        List<String> found = new ArrayList<>();
        ResultSet result = statement.executeQuery(query);
        while (result.next()) {
            List<String> values = new ArrayList<>();
            for (String column : Row.COLUMNS) {
                values.add(result.getString(column));
            }
            found.add(Row.describe(values.stream()));
        }
        Collections.sort(found);
        return found;
    }

    List<ConsumerRecord<String, String>> messages(String name) {
        return kafka.read(topic(name));
    }

    private String topic(String name) {
        return database + "." + name;
    }
}
