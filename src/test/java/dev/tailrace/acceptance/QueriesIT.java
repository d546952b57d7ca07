package dev.tailrace.acceptance;

import static dev.tailrace.acceptance.Scripts.captured;
import static dev.tailrace.acceptance.Scripts.target;
import static dev.tailrace.acceptance.Scripts.topic;
import static dev.tailrace.acceptance.Scripts.upsertTopic;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.testbed.Await;
import dev.tailrace.testbed.Service;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.flink.table.api.dataview.MapView;
import org.apache.flink.table.functions.AggregateFunction;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Queries that Flink's own operators get wrong, and what the generated ones cannot draw. */
final class QueriesIT {
    private static final String KEY = ", PRIMARY KEY (id) NOT ENFORCED";

    @RegisterExtension
    final RealServers servers = new RealServers();

    @Test
    void aJoinFollowsItsPartnerAndItsCondition() throws Exception {
        servers.sql(
                "CREATE TABLE orders (id INT PRIMARY KEY, amount INT)", "INSERT INTO orders VALUES (1, 10), (2, 20)");
        servers.kafka.create(servers.topic("limits"), 1);
        servers.run(captured("orders", "id INT, amount INT" + KEY)
                + upsertTopic("limits", "id INT, least INT" + KEY)
                + target("outer_rows", "id INT, least INT" + KEY)
                + target("above", "id INT, least INT" + KEY)
                + """
                INSERT INTO outer_rows SELECT o.id, l.least FROM orders o LEFT JOIN limits l ON o.id = l.id;
                INSERT INTO above SELECT o.id, l.least FROM orders o JOIN limits l ON o.id = l.id AND o.amount >= l.least;
                """);
        String both =
                "SELECT o.id, o.least, l.least FROM ${DB}.outer_rows o LEFT JOIN ${DB}.above l USING (id) ORDER BY 1";

        servers.kafka.write(servers.topic("limits"), "{\"id\":1}", "{\"id\":1,\"least\":5}");
        servers.awaitRows(both, List.of(List.of("1", "5", "5"), List.of("2", "", "")));
        servers.kafka.write(servers.topic("limits"), "{\"id\":1}", "{\"id\":1,\"least\":15}");
        servers.awaitRows(both, List.of(List.of("1", "15", ""), List.of("2", "", "")));
        servers.kafka.write(servers.topic("limits"), "{\"id\":1}", (String) null);
        servers.awaitRows(both, List.of(List.of("1", "", ""), List.of("2", "", "")));
    }

    @Test
    void theFirstRowOfAnAppendedTopicCanBeReplaced() throws Exception {
        String events = topic("events", "id INT, status STRING, at_ INT, seq INT, seen AS PROCTIME()", "json");
        String first = "(SELECT *, ROW_NUMBER() OVER (PARTITION BY id ORDER BY %s) AS n FROM events) WHERE n = 1";
        servers.kafka.create(servers.topic("events"), 1);
        Service service = servers.run(events
                + "SELECT status, COUNT(*) AS n FROM %s GROUP BY status;"
                        .formatted(first.formatted("at_ DESC, seq DESC"))
                + "SELECT id FROM %s AND status = 'new';".formatted(first.formatted("seq"))
                + "SELECT status, COUNT(*) AS n FROM %s GROUP BY status;".formatted(first.formatted("seen DESC")));

        servers.kafka.write(servers.topic("events"), "k", event(1, "new", 5), event(2, "new", 5));
        servers.awaitView(service, "query1", "{status:new,n:2}");
        servers.kafka.write(servers.topic("events"), "k", event(1, "paid", 6), event(2, "draft", 4));
        servers.awaitView(service, "query1", "{status:new,n:1}", "{status:paid,n:1}");
        servers.awaitView(service, "query2", "{id:1}");
        servers.awaitView(service, "query3", "{status:draft,n:1}", "{status:paid,n:1}");

        Service appending = servers.service()
                .script(
                        "appending.sql",
                        events + topic("firsts", "id INT, seq INT", "json") + "INSERT INTO firsts SELECT id, seq FROM "
                                + first.formatted("seq"));
        assertThat(appending.check().output()).contains("doesn't support consuming update", "changelog-json");
    }

    @Test
    void totalsAreRightAfterRowsHaveLeft() throws Exception {
        servers.sql("CREATE TABLE t (id INT PRIMARY KEY, x DOUBLE, tag VARCHAR(9))");
        Service service = servers.run(captured("t", "id INT, x DOUBLE, tag STRING" + KEY) + """
                SELECT COUNT(*) AS n, SUM(x) AS total, AVG(x) AS mean, MAX(tag) AS most FROM t;
                SELECT COUNT(x) * 100 / COUNT(*) AS share FROM t;
                SELECT LISTAGG(tag) AS tags, LAST_VALUE(tag) AS newest, COLLECT(tag) AS kinds FROM t GROUP BY id > 0;
                SELECT COUNT(*) AS n FROM (SELECT id, UUID() AS u FROM t) GROUP BY u;
                SELECT id FROM t WHERE EXISTS (SELECT 1 FROM (SELECT COUNT(*) AS n FROM t GROUP BY ROLLUP (tag)) r WHERE r.n = t.id);
                """);
        String empty = "{n:0,total:null,mean:null,most:null}";
        servers.awaitView(service, "query1", empty);

        servers.sql("INSERT INTO t VALUES (1, 1e30, 'c'), (2, 0.5, 'a'), (3, 0.25, 'b'), (4, NULL, 'b')");
        servers.awaitView(service, "query2", "{share:75}");
        service.pause().resume();
        servers.sql("DELETE FROM t WHERE id = 1");
        servers.awaitView(service, "query1", "{n:3,total:0.75,mean:0.375,most:b}");
        servers.awaitView(service, "query3", "{tags:a,b,b,newest:b,kinds:{a:1,b:2}}");
        servers.awaitView(service, "query4", "{n:1}", "{n:1}", "{n:1}");
        servers.awaitView(service, "query5", "{id:2}", "{id:3}");

        servers.sql("DELETE FROM t");
        servers.awaitView(service, "query1", empty);
        servers.awaitView(service, "query2");
        servers.awaitView(service, "query4");
    }

    @Test
    void anUpdateStaysAnUpdateWhereItsRowMovesBetweenTasks() throws Exception {
        servers.sql(
                "CREATE TABLE t (id INT PRIMARY KEY, g INT)",
                Scripts.numbered("INSERT INTO t SELECT n, n FROM numbers", 200));
        String joined =
                " SELECT t.id, t.g, c.n FROM t LEFT JOIN (SELECT g, COUNT(*) AS n FROM t GROUP BY g) c ON t.g = c.g;";
        servers.run("SET 'parallelism.default' = '3'; SET 'tailrace.state.memory' = '16kb';"
                + captured("t", "id INT, g INT" + KEY)
                + upsertTopic("newest", "id INT, g INT, n BIGINT" + KEY)
                + topic("changes", "id INT, g INT, n BIGINT" + KEY, "changelog-json")
                + "INSERT INTO newest" + joined + "INSERT INTO changes" + joined);
        servers.sql("UPDATE t SET g = g + 1000", "DELETE FROM t WHERE id = 7");

        Awaitility.await().untilAsserted(() -> {
            List<ConsumerRecord<String, String>> newest = servers.messages("newest", 1);
            assertThat(newest)
                    .filteredOn(message -> message.value() == null)
                    .map(ConsumerRecord::key)
                    .containsExactly("{\"id\":7}");
            assertThat(servers.values("changes", 1))
                    .filteredOn(value -> value != null && !value.contains("\"id\":7,"))
                    .noneMatch(value -> value.contains("-D"))
                    .filteredOn(value -> value.matches(".*\"g\":1\\d{3},\"n\":1}.*\\+U.*"))
                    .hasSize(199);
        });
    }

    @Test
    void theCostOfAChangeDoesNotGrowWithItsGroup() throws Exception {
        servers.sql(
                "CREATE TABLE t (id INT PRIMARY KEY, product INT)",
                Scripts.numbered("INSERT INTO t SELECT n, 1 FROM numbers", 100_000));
        servers.kafka.create(servers.topic("products"), 1);
        Service service = servers.run(
                captured("t", "id INT, product INT" + KEY) + upsertTopic("products", "id INT, price INT" + KEY) + """
                SELECT MIN(id) AS oldest FROM t;
                SELECT SUM(price) AS total FROM t JOIN products p ON t.product = p.id;
                """);
        servers.awaitView(service, "query1", "{oldest:1}");

        // One row at a time, these would be a billion reads and 400 million joined rows.
        servers.sql("DELETE FROM t WHERE id <= 10000");
        servers.kafka.write(
                servers.topic("products"),
                "{\"id\":1}",
                IntStream.rangeClosed(1, 2_000)
                        .mapToObj("{\"id\":1,\"price\":%d}"::formatted)
                        .toArray(String[]::new));
        servers.awaitView(service, "query1", "{oldest:10001}");
        servers.awaitView(service, "query2", "{total:180000000}");
    }

    @Test
    void workThatOutlastsTheCheckpointTimeoutCommits() throws Exception {
        servers.sql(
                "CREATE TABLE t (id INT PRIMARY KEY, g INT)",
                Scripts.numbered("INSERT INTO t SELECT n, 1 FROM numbers", 2_500));
        Service service = servers.run("SET 'execution.checkpointing.timeout' = '200ms';"
                + captured("t", "id INT, g INT" + KEY)
                + "SELECT MAX(a.id + b.id) AS most FROM t a JOIN t b ON a.g = b.g AND MOD(a.id + b.id, 1000) = 999;");

        servers.awaitView(service, "query1", "{most:4999}");
    }

    @Test
    void aGroupExpiresAndAUsersAggregateKeepsItsState() throws Exception {
        servers.kafka.create(servers.topic("events"), 1);
        Service service = servers.run(topic("events", "id INT, status STRING, at_ INT, seq INT", "json")
                + """
                CREATE FUNCTION most_often AS '%s';
                SELECT /*+ STATE_TTL('events' = '1s') */ id, COUNT(*) AS n FROM events GROUP BY id;
                SELECT id, most_often(status) AS n FROM events GROUP BY id;
                """.formatted(MostOften.class.getName()));
        servers.kafka.write(servers.topic("events"), "k", event(1, "a", 1), event(1, "a", 1), event(2, "a", 1));
        servers.awaitView(service, "query1", "{id:1,n:2}", "{id:2,n:1}");
        service.pause();
        Await.sleep(Duration.ofMillis(1_100));
        service.resume();

        servers.kafka.write(servers.topic("events"), "k", event(1, "a", 1));
        servers.awaitView(service, "query1", "{id:1,n:1}", "{id:2,n:1}");
        servers.awaitView(service, "query2", "{id:1,n:3}", "{id:2,n:1}");
    }

    @Test
    void anOldRowOfAKeyedChangelogIsTakenBackThoughStateExpires() throws Exception {
        servers.kafka.create(servers.topic("items"), 1);
        Service service = servers.run("SET 'table.exec.state.ttl' = '2s';"
                + upsertTopic("items", "id INT, g INT, n INT" + KEY) + "SELECT g, SUM(n) AS n FROM items GROUP BY g;");
        item(1, 1, 100);
        item(2, 2, 100);
        servers.awaitView(service, "query1", "{g:1,n:100}", "{g:2,n:100}");
        // The first group stays alive meanwhile.
        for (int step = 1; step <= 10; step++) {
            item(3, 1, step);
            Await.sleep(Duration.ofMillis(250));
        }

        item(1, 1, 5);
        item(2, 2, 5);
        servers.awaitView(service, "query1", "{g:1,n:15}", "{g:2,n:5}");
        assertThat(service.status().at("/counts/expired").asLong()).isEqualTo(1);
    }

    @Test
    void longListsAndTablesOfCodesArePlanned() throws Exception {
        String sevens = IntStream.range(0, 1_000)
                .mapToObj(number -> String.valueOf(7 * number))
                .collect(joining(", "));
        String codes = IntStream.range(0, 2_000)
                .mapToObj(number -> "WHEN %d THEN 'c%1$d'".formatted(3 * number))
                .collect(joining(" "));
        String ranges = IntStream.range(0, 50)
                .mapToObj("WHEN n < %d THEN %1$d"::formatted)
                .collect(joining(" "));
        servers.kafka.create(servers.topic("items"), 1);
        item(1, 21, 3);
        item(2, 22, 300);
        item(3, 6993, 0);
        Service service =
                servers.run(upsertTopic("items", "id INT, g INT, n INT" + KEY) + """
                SELECT id, CASE g %2$s ELSE 'none' END AS code FROM items WHERE g IN (%1$s);
                SELECT id, CASE %3$s END AS band FROM items WHERE g NOT IN (%1$s) OR n = 3;
                """.formatted(sevens, codes, ranges));

        servers.awaitView(service, "query1", "{id:1,code:c21}", "{id:3,code:none}");
        servers.awaitView(service, "query2", "{id:1,band:4}", "{id:2,band:null}");
    }

    private void item(int id, int group, int number) {
        servers.kafka.write(
                servers.topic("items"),
                "{\"id\":%d}".formatted(id),
                "{\"id\":%d,\"g\":%d,\"n\":%d}".formatted(id, group, number));
    }

    /** How often the most frequent value has come. */
    public static final class MostOften extends AggregateFunction<Integer, MostOften.Counts> {
        private static final long serialVersionUID = 1L;

        public static final class Counts {
            public MapView<String, Integer> byValue = new MapView<>();
            public int most;
        }

        @Override
        public Counts createAccumulator() {
            return new Counts();
        }

        public void accumulate(Counts counts, String value) throws Exception {
            int count = Objects.requireNonNullElse(counts.byValue.get(value), 0) + 1;
            counts.byValue.put(value, count);
            counts.most = Math.max(counts.most, count);
        }

        @Override
        public Integer getValue(Counts counts) {
            return counts.most;
        }
    }

    private static String event(int id, String status, int time) {
        return "{\"id\":%d,\"status\":\"%s\",\"at_\":%d,\"seq\":%3$d}".formatted(id, status, time);
    }
}
