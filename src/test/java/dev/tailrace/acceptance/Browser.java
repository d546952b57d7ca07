package dev.tailrace.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tailrace.testbed.Scratch;
import io.restassured.RestAssured;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.awaitility.Awaitility;

/** Headless Chromium, driven over WebDriver's HTTP protocol. */
final class Browser implements AutoCloseable {
    private final String session;

    Browser(Scratch scratch) throws IOException {
        int port = Scratch.freePort();
        String driver = "http://127.0.0.1:" + port;
        scratch.start(new ProcessBuilder("chromedriver", "--port=" + port))
                .await(
                        "the driver answers",
                        RealServers.PATIENCE,
                        () -> RestAssured.get(driver + "/status").statusCode() == 200);
        List<String> flags = new ArrayList<>(List.of(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--window-size=1000,760",
                "--user-data-dir=" + scratch.directory("chromium")));
        if (System.getProperty("user.name").equals("root")) {
            flags.add("--no-sandbox");
        }
        session = driver + "/session/"
                + post(
                                driver + "/session",
                                Map.of(
                                        "capabilities",
                                        Map.of("alwaysMatch", Map.of("goog:chromeOptions", Map.of("args", flags)))))
                        .path("sessionId")
                        .asText();
    }

    void open(String url) {
        post(session + "/url", Map.of("url", url));
    }

    void click(String id) {
        String element = post(session + "/element", Map.of("using", "css selector", "value", "#" + id))
                .elements()
                .next()
                .asText();
        post(session + "/element/" + element + "/click", Map.of());
    }

    String evaluate(String expression) {
        return post(session + "/execute/sync", Map.of("script", "return " + expression, "args", List.of()))
                .asText();
    }

    void awaitText(String pattern) {
        Awaitility.await()
                .atMost(RealServers.PATIENCE)
                .untilAsserted(
                        () -> assertThat(evaluate("document.body.innerText")).containsPattern(pattern));
    }

    void screenshot(Path file) throws IOException {
        Files.write(
                file,
                Base64.getDecoder()
                        .decode(RestAssured.get(session + "/screenshot").<String>path("value")));
    }

    @Override
    public void close() {
        RestAssured.delete(session);
    }

    private static JsonNode post(String url, Map<String, ?> body) {
        String answer = RestAssured.given()
                .contentType("application/json")
                .body(body)
                .post(url)
                .then()
                .log()
                .ifError()
                .statusCode(200)
                .extract()
                .asString();
        return Fold.parse(answer).path("value");
    }
}
