package dev.tailrace.campaign;

import dev.tailrace.demo.OrdersStory;
import dev.tailrace.demo.OrdersTraffic;
import dev.tailrace.testbed.Checkout;
import dev.tailrace.testbed.Kafka;
import dev.tailrace.testbed.Proxy;
import dev.tailrace.testbed.Scratch;
import dev.tailrace.testbed.ServiceProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** The orders story and a service that fills two lakes from it, under random writes. At first MySQL is out of their reach. */
final class Rig implements AutoCloseable {
    static final int BROKERS = 2;

    private final Scratch scratch;
    final Proxy proxy = new Proxy(Scratch.freePort());
    /** The address of the totals. It leads on to the other, except in a failover of their own. */
    final Proxy totalsProxy = new Proxy(proxy.port());

    final MySqlPair mysql;
    final Kafka kafka;
    final SmallDisk disk;
    final OrdersStory story;
    final OrdersTraffic traffic;
    final Subject coupons;
    final Subject orders;
    final Subject lakes;
    private final Map<String, Journal> journals = Map.of("coupons", new Journal(), "orders", new Journal());

    Rig(Scratch scratch, long seed, String javaOptions) throws IOException, SQLException {
        this.scratch = scratch;
        disk = new SmallDisk(scratch);
        mysql = new MySqlPair(scratch, proxy);
        kafka = Kafka.cluster(scratch, BROKERS, "broker.session.timeout.ms=6000", "broker.heartbeat.interval.ms=500");
        story = new OrdersStory(scratch, mysql.primary(), kafka);
        coupons = new Subject("coupons", story.coupons(), disk);
        String script = Files.readString(Checkout.ROOT.resolve("examples/orders.sql"))
                .replace(":${MYSQL_PORT:-3306}/shop", ":" + totalsProxy.port() + "/shop");
        orders = new Subject(
                "orders",
                story.orders()
                        .script(Files.writeString(scratch.directory("script").resolve("orders.sql"), script)),
                disk);
        lakes = new Subject(
                "lakes",
                onLakes(
                        "INSERT INTO orders_lake SELECT * FROM orders; INSERT INTO message_log SELECT op, place, part FROM messages;"),
                disk);
        traffic = new OrdersTraffic(
                mysql::primary, seed, change -> journals.get(change.table()).add(change));
        traffic.seed(1000);
        for (Subject subject : all()) {
            subject.service()
                    .with("MYSQL_PORT", String.valueOf(proxy.port()))
                    .with("TAILRACE_MYSQL_PORT", String.valueOf(proxy.port()))
                    .with("TAILRACE_JAVA_OPTIONS", javaOptions);
            subject.start();
        }
        traffic.start(Duration.ofMillis(10));
    }

    List<Subject> all() {
        return List.of(coupons, orders, lakes);
    }

    /** Those that capture a table, which has their name. */
    List<Subject> capturing() {
        return List.of(coupons, orders);
    }

    Journal journal(Subject capturing) {
        return journals.get(capturing.toString());
    }

    /** A script of these statements, with the lakes' tables. */
    ServiceProcess onLakes(String statements) throws IOException {
        Path script = Files.writeString(
                scratch.directory("script").resolve("lakes.sql"),
                Files.readString(Checkout.ROOT.resolve("src/test/resources/fixtures/lakes.sql")) + statements);
        return new ServiceProcess(scratch)
                .on(mysql.primary(), kafka)
                .launcher(disk.launcher())
                .with("LAKE", disk.inside("lake"))
                .script(script);
    }

    @Override
    public void close() throws IOException, SQLException {
        traffic.close();
        totalsProxy.close();
        proxy.close();
    }
}
