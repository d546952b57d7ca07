package dev.tailrace.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.tailrace.testbed.Kafka;
import dev.tailrace.testbed.KafkaBroker;
import dev.tailrace.testbed.Scratch;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.util.List;
import org.jose4j.jwk.JsonWebKeySet;
import org.jose4j.jwk.RsaJsonWebKey;
import org.jose4j.jwk.RsaJwkGenerator;
import org.jose4j.jws.JsonWebSignature;
import org.jose4j.jwt.JwtClaims;
import org.jose4j.lang.JoseException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("long")
final class KafkaLoginsIT {
    private static final String OAUTH = "org.apache.kafka.common.security.oauthbearer.OAuthBearer";

    @RegisterExtension
    final RealServers servers = new RealServers();

    @Test
    void oauthNeedsNoJarAndNoJvmOption() throws Exception {
        RsaJsonWebKey key = RsaJwkGenerator.generateJwk(2048);
        key.setKeyId("only");
        String keys = "file://"
                + Files.writeString(servers.scratch.directory("keys").resolve("jwks"), new JsonWebKeySet(key).toJson());
        String listener = "SASL_PLAINTEXT://127.0.0.1:" + Scratch.freePort();
        servers.kafka = Kafka.start(
                servers.scratch,
                List.of("-Dorg.apache.kafka.sasl.oauthbearer.allowed.urls=" + keys),
                "listeners=" + String.join(",", KafkaBroker.OWN_LISTENER, KafkaBroker.CONTROLLER, listener),
                "advertised.listeners=" + KafkaBroker.OWN_LISTENER + "," + listener,
                "listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_PLAINTEXT:SASL_PLAINTEXT",
                "sasl.enabled.mechanisms=OAUTHBEARER",
                "sasl.oauthbearer.jwks.endpoint.url=" + keys,
                "listener.name.sasl_plaintext.oauthbearer.sasl.jaas.config=" + OAUTH + "LoginModule required;",
                "listener.name.sasl_plaintext.oauthbearer.sasl.server.callback.handler.class=" + OAUTH
                        + "ValidatorCallbackHandler");
        servers.sql("CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t VALUES (1)");
        HttpServer issuer = issuer(key);
        try {
            servers.processes()
                    .tableMode("t")
                    .with("TAILRACE_KAFKA_SERVERS", listener.replaceFirst(".*//", ""))
                    .with("TAILRACE_KAFKA_PROPERTIES_SECURITY_PROTOCOL", "SASL_PLAINTEXT")
                    .with("TAILRACE_KAFKA_PROPERTIES_SASL_MECHANISM", "OAUTHBEARER")
                    .with("TAILRACE_KAFKA_PROPERTIES_SASL_LOGIN_CALLBACK_HANDLER_CLASS", OAUTH + "LoginCallbackHandler")
                    .with(
                            "TAILRACE_KAFKA_PROPERTIES_SASL_JAAS_CONFIG",
                            OAUTH + "LoginModule required clientId='tailrace' clientSecret='swordfish';")
                    .with(
                            "TAILRACE_KAFKA_PROPERTIES_SASL_OAUTHBEARER_TOKEN_ENDPOINT_URL",
                            "http://127.0.0.1:" + issuer.getAddress().getPort() + "/token")
                    .start()
                    .await("STREAMING");

            assertThat(servers.changes("t", 1)).containsExactly("r {id:1}");
        } finally {
            issuer.stop(0);
        }
    }

    private static HttpServer issuer(RsaJsonWebKey key) throws IOException, JoseException {
        JwtClaims claims = new JwtClaims();
        claims.setSubject("tailrace");
        claims.setIssuedAtToNow();
        claims.setExpirationTimeMinutesInTheFuture(60);
        JsonWebSignature token = new JsonWebSignature();
        token.setPayload(claims.toJson());
        token.setKey(key.getPrivateKey());
        token.setKeyIdHeaderValue(key.getKeyId());
        token.setAlgorithmHeaderValue("RS256");
        byte[] answer = "{\"access_token\":\"%s\"}"
                .formatted(token.getCompactSerialization())
                .getBytes(UTF_8);
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/token", exchange -> {
            try (exchange) {
                exchange.sendResponseHeaders(200, answer.length);
                exchange.getResponseBody().write(answer);
            }
        });
        server.start();
        return server;
    }
}
