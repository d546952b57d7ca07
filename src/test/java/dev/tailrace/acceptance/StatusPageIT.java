package dev.tailrace.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.testbed.Await;
import dev.tailrace.testbed.Checkout;
import dev.tailrace.testbed.ServiceProcess;
import io.restassured.RestAssured;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** It leaves screenshots in target/. */
@Tag("system-programs")
final class StatusPageIT {
    private static final String COLUMNS = "id INT, region STRING, amount DECIMAL(12, 2), PRIMARY KEY (id) NOT ENFORCED";

    @RegisterExtension
    final RealServers servers = new RealServers();

    @Test
    void showsAndControlsThePipeline() throws Exception {
        servers.sql(
                "CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, region TEXT, amount DECIMAL(12, 2))",
                Scripts.numbered(
                        "INSERT INTO t SELECT n, ELT(1 + n % 4, 'north', 'east', 'south', 'west'), n % 97 + 0.5 FROM numbers",
                        8000));
        ServiceProcess service = servers.processes()
                .service()
                .with("TAILRACE_CONTROL_TOKEN", "open-sesame")
                .script(
                        "orders.sql",
                        Scripts.captured("t", COLUMNS) + Scripts.topic("orders", COLUMNS, "changelog-json")
                                + "INSERT INTO orders SELECT * FROM t; CREATE VIEW revenue AS SELECT region, COUNT(*) AS sales, SUM(amount) AS amount FROM orders GROUP BY region; SELECT * FROM revenue;")
                .start()
                .await("STREAMING");
        try (Browser browser = new Browser(servers.scratch)) {
            browser.open(service.url().replace("//", "//any:open-sesame@"));
            try (Repeater sales = new Repeater(servers, "INSERT INTO t (region, amount) VALUES ('north', 10)")) {
                browser.awaitText("(?s)orders\\s+STREAMING.*Rate\\s*[1-9]\\d* rows/s.*east\\s+2000\\s+\\d+\\.00");
                Await.until("the chart has a line", RealServers.PATIENCE, () -> sales.runs() > 1500);
                assertThat(browser.evaluate("getComputedStyle(document.querySelector('header')).display"))
                        .isEqualTo("flex");
                browser.click("verify");
                browser.awaitText("The topic equals the table");
                browser.screenshot(Checkout.ROOT.resolve("target/status-page.png"));
            }

            browser.click("pause");
            browser.awaitText("PAUSED");
            servers.sql("INSERT INTO t (region, amount) VALUES ('<img src=x onerror=\"document.title=1\">', 1)");
            browser.click("resume");
            browser.awaitText("<img src=x onerror");
            assertThat(browser.evaluate("document.images.length + document.title"))
                    .isEqualTo("0orders");
            assertThat(
                            browser.evaluate(
                                    "performance.getEntriesByType('resource').every(file => new URL(file.name).host === location.host)"))
                    .isEqualTo("true");

            servers.sql(
                    "TRUNCATE t",
                    Scripts.numbered("INSERT INTO t SELECT n, 'north', 1 FROM numbers", 8000),
                    "ANALYZE TABLE t");
            browser.awaitText("(?s)FAILED.*TABLE_EMPTIED.*Fix: call POST /pipeline/repair");
            RestAssured.given()
                    .auth()
                    .oauth2("open-sesame")
                    .body("{\"rowsPerSecond\": 200}")
                    .put(service.url() + "/pipeline/rate-limit")
                    .then()
                    .statusCode(200);
            CompletableFuture<?> unused = CompletableFuture.runAsync(
                    () -> RestAssured.given().auth().oauth2("open-sesame").post(service.url() + "/pipeline/repair"));
            browser.awaitText("(?s)Last error, now over.*Repair\\s*\\d+%, time left: \\d");
            browser.screenshot(Checkout.ROOT.resolve("target/status-page-repairing.png"));
        }
    }
}
