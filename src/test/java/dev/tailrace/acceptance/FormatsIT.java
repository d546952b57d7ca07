package dev.tailrace.acceptance;

import static dev.tailrace.acceptance.Scripts.topic;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.testbed.Service;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The formats other than those that table mode writes. */
final class FormatsIT {
    private static final String ITEMS = "id INT, paid BOOLEAN, price DECIMAL(5, 2), note STRING";

    @RegisterExtension
    final RealServers servers = new RealServers();

    private final Set<String> topics = new HashSet<>();

    @Test
    void canalAndMaxwellGoByTheRulesForDebezium() throws Exception {
        write(
                "canal",
                "{'data':[{'id':'1','paid':'1','price':'9.50','note':null},{'id':'2','paid':'0','price':'1','note':'b'}],'old':null,'table':'items','type':'INSERT','isDdl':false}",
                "{'data':null,'isDdl':true,'sql':'ALTER TABLE items ADD x INT','table':'items','type':'ALTER'}",
                "{'data':[{'id':'no number'}],'table':'others','type':'INSERT'}",
                "{'old':[{'note':null},{'price':'1'}],'data':[{'id':'1','paid':'1','price':'9.50','note':'a'},{'id':'2','paid':'0','price':'2','note':'b'}],'table':'items','type':'UPDATE'}",
                "{'data':[{'id':'3','price':'12345.6'}],'table':'items','type':'INSERT'}");
        write(
                "maxwell",
                "{'table':'items','type':'bootstrap-start','data':{}}",
                "{'table':'items','type':'bootstrap-insert','ts':1,'data':{'id':7,'paid':2,'price':9.5}}",
                "{'table':'items','type':'update','ts':2,'data':{'id':8,'paid':2,'price':9.5},'old':{'id':7}}");
        Service service = servers.run(
                topic(
                                "canal",
                                ITEMS,
                                "canal-json",
                                "'canal-json.table.include' = 'items'",
                                "'canal-json.ignore-parse-errors' = 'true'")
                        + topic(
                                "maxwell",
                                ITEMS
                                        + ", t TIMESTAMP_LTZ(3) METADATA FROM 'value.ingestion-timestamp' VIRTUAL, PRIMARY KEY (id) NOT ENFORCED",
                                "maxwell-json")
                        + topic("copy", "price DECIMAL(5, 2)", "canal-json")
                        + "SELECT * FROM canal; SELECT id, paid, t FROM maxwell; INSERT INTO `copy` SELECT CAST(300 AS DECIMAL(5, 2)) FROM maxwell WHERE id = 8;");

        servers.awaitView(service, "canal", "{id:1,paid:true,price:9.5,note:a}", "{id:2,paid:false,price:2.0,note:b}");
        servers.awaitView(service, "query1", "{id:8,paid:true,t:1970-01-01 00:00:02Z}");
        assertThat(servers.values("canal.rejected", 1))
                .singleElement()
                .asString()
                .contains("12345.6");
        assertThat(servers.values("copy", 1)).containsExactly("{\"data\":[{\"price\":300.00}],\"type\":\"INSERT\"}");

        write("maxwell", "{'table':'items','type':'table-drop'}");
        RealServers.assertStops(service, "RECORD_UNREADABLE", "emptied or dropped");
    }

    @Test
    void csvAndAvroAreShipped() throws Exception {
        write("clicks", "home,1", "'a, b',2", "home,many", "home,4");
        String columns = "page STRING, n INT";
        Service service = servers.run(
                topic("clicks", columns, "csv", "'csv.ignore-parse-errors' = 'true'") + topic("packed", columns, "avro")
                        + "INSERT INTO packed SELECT * FROM clicks; SELECT page, SUM(n) AS n FROM packed GROUP BY page;");

        servers.awaitView(service, "query1", "{page:a, b,n:2}", "{page:home,n:5}");
        assertThat(servers.values("clicks.rejected", 1)).containsExactly("home,many");
    }

    @Test
    void checkNamesAColumnThatNoMessageHas() throws Exception {
        write("items", "{'before':null,'after':{'id':1,'amount':null},'op':'c'}");

        assertThat(servers.service()
                        .script(
                                "job.sql",
                                topic("items", "id INT, amuont INT", "debezium-json") + "SELECT * FROM items")
                        .check()
                        .output())
                .contains("has a field `amuont`", "did you mean `amount`?")
                .doesNotContain("`id`");
    }

    /** With single quotes for double ones. */
    private void write(String topic, String... messages) {
        if (topics.add(topic)) {
            servers.kafka.create(servers.topic(topic), 1);
        }
        servers.kafka.write(
                servers.topic(topic),
                null,
                Stream.of(messages).map(text -> text.replace('\'', '"')).toArray(String[]::new));
    }
}
