package dev.tailrace.acceptance;

import dev.tailrace.testbed.Service;
import dev.tailrace.testbed.ServiceProcess;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The scripts in examples/, as they are. OrdersStoryIT runs orders.sql. */
final class ExamplesIT {
    @RegisterExtension
    final RealServers servers = new RealServers();

    @Test
    void publishAndView() throws Exception {
        servers.sql(
                "CREATE TABLE products (sku VARCHAR(20) PRIMARY KEY, price DECIMAL(8, 2), in_stock BOOLEAN, cost DECIMAL(8, 2))",
                "INSERT INTO products VALUES ('tea', 4, TRUE, 1), ('cup', 9.5, TRUE, 2)");
        ServiceProcess killed =
                servers.processes().service().example("view.sql").start();
        example("publish.sql");
        servers.awaitView(killed.await("STREAMING"), "query1", "{available:2,cheapest:4.0}");

        killed.process().kill();
        servers.sql("UPDATE products SET in_stock = FALSE WHERE sku = 'tea'");
        Service views = killed.inProcess().start().await("STREAMING");

        servers.awaitView(views, "products", "{sku:tea,price:4.0,in_stock:false}", "{sku:cup,price:9.5,in_stock:true}");
        servers.awaitView(views, "query1", "{available:1,cheapest:9.5}");
    }

    @Test
    void campaigns() throws Exception {
        servers.kafka.create(servers.topic("visits"), 3);
        servers.kafka.create(servers.topic("purchases"), 3);
        servers.kafka.write(
                servers.topic("visits"),
                null,
                "{\"visit\": 1, \"campaign\": \"spring\"}",
                "{\"visit\": 2, \"campaign\": \"spring\"}",
                "{\"visit\": 3, \"campaign\": \"fall\"}");
        example("campaigns.sql").await("STREAMING");
        servers.kafka.write(servers.topic("purchases"), null, "not json", "{\"visit\": 1, \"cents\": 4900}");

        servers.awaitRows(
                "SELECT * FROM ${DB}.campaign_revenue JOIN ${DB}.campaign_conversion USING (campaign) ORDER BY campaign",
                List.of(List.of("fall", "0", "0.0"), List.of("spring", "4900", "0.5")));
    }

    private Service example(String name) throws IOException {
        return servers.service().example(name).start();
    }
}
