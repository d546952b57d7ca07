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
                messages.add(
                        new ProducerRecord<>(topic(input.name()), "{\"id\":" + id + "}", input.message(before, after)));
            }
        }
        mysql.execute(statements.toArray(String[]::new));
        kafka.write(messages.stream());
    }

    /** Sorted. */
    List<String> rows(String query) throws SQLException {
        List<String> found = new ArrayList<>();
        try (Connection connection = mysql.connect();
                Statement statement = connection.createStatement()) {
            statement.execute("USE " + database);
            // The plainest plan is the likeliest to be right.
            statement.execute("SET optimizer_switch = 'derived_merge=off,derived_condition_pushdown=off,semijoin=off'");
            ResultSet result = statement.executeQuery(query);
            while (result.next()) {
                List<String> values = new ArrayList<>();
                for (String column : Row.COLUMNS) {
                    values.add(result.getString(column));
                }
                found.add(Row.describe(values.stream()));
            }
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
