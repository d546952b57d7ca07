package dev.tailrace.demo;

import dev.tailrace.testbed.Await;
import dev.tailrace.testbed.Checkout;
import dev.tailrace.testbed.Kafka;
import dev.tailrace.testbed.MySql;
import dev.tailrace.testbed.Scratch;
import dev.tailrace.testbed.ServiceProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;

/** The two services of {@code examples/orders.sql}, and MySQL's own answer to their question. */
public final class OrdersStory {
    private static final String KEPT = """
            SELECT region, r.orders, r.revenue, d.coupons, d.largest
            FROM (SELECT region FROM shop.region_revenue UNION SELECT region FROM shop.region_discounts) AS regions
            LEFT JOIN shop.region_revenue AS r USING (region) LEFT JOIN shop.region_discounts AS d USING (region)
            ORDER BY region""";
    private static final String COMPUTED = """
            SELECT region, COUNT(*), SUM(amount - COALESCE(discount, 0)), COUNT(discount), MAX(discount)
            FROM shop.orders LEFT JOIN shop.coupons ON order_id = id
            GROUP BY region ORDER BY region""";

    private final MySql mysql;
    private final ServiceProcess coupons;
    private final ServiceProcess orders;

    public OrdersStory(Scratch scratch, MySql mysql, Kafka kafka) throws IOException, SQLException {
        this.mysql = mysql;
        mysql.execute(Files.readString(Checkout.ROOT.resolve("examples/orders-schema.sql")));
        mysql.allowWrites("shop");
        coupons = new ServiceProcess(scratch)
                .on(mysql, kafka)
                .with("TAILRACE_TABLE", "shop.coupons")
                .with("TAILRACE_KAFKA_FORMAT", "changelog-json");
        orders = new ServiceProcess(scratch).on(mysql, kafka).script(Checkout.ROOT.resolve("examples/orders.sql"));
    }

    public ServiceProcess coupons() {
        return coupons;
    }

    public ServiceProcess orders() {
        return orders;
    }

    public void start() throws IOException {
        coupons.start();
        orders.start();
        coupons.await("STREAMING");
        orders.await("STREAMING");
    }

    /** Region, orders, revenue, coupons and largest discount, as the service keeps them. */
    public List<List<String>> keptTotals() throws SQLException {
        return mysql.rows(KEPT);
    }

    public List<List<String>> computedTotals() throws SQLException {
        return mysql.rows(COMPUTED);
    }

    /** Whether the kept totals come to equal MySQL's own answer in time. */
    public boolean totalsSettle(Duration timeout) throws SQLException {
        long deadline = System.nanoTime() + timeout.toNanos();
        while (!keptTotals().equals(computedTotals())) {
            if (System.nanoTime() > deadline) {
                return false;
            }
            Await.sleep(Duration.ofMillis(200));
        }
        return true;
    }
}
