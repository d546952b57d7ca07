package dev.tailrace.connector.mysql.server;

import com.google.common.net.HostAndPort;
import com.google.common.net.InetAddresses;
import com.mysql.cj.conf.DefaultPropertySet;
import com.mysql.cj.conf.PropertyKey;
import com.mysql.cj.conf.PropertySet;
import dev.tailrace.connector.jdbc.MySqlDriver;
import dev.tailrace.problem.ErrorCode;
import java.io.Serializable;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.flink.cdc.connectors.mysql.source.config.MySqlSourceOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ReadableConfig;

/** A MySQL server and the account to read it with. */
public record MySqlServer(String host, int port, String user, String password, Map<String, String> driverProperties)
        implements Serializable {
    private static final String DRIVER_PROPERTIES = "jdbc.properties.";

    /** Scripts for the stock connector set the binlog's TLS this way. Here both connections share one setting. */
    private static final Map<String, String> DEBEZIUM_TLS = Map.of(
            "debezium.database.ssl.mode", "sslMode",
            "debezium.database.ssl.truststore", "trustCertificateKeyStoreUrl",
            "debezium.database.ssl.truststore.password", "trustCertificateKeyStorePassword",
            "debezium.database.ssl.keystore", "clientCertificateKeyStoreUrl",
            "debezium.database.ssl.keystore.password", "clientCertificateKeyStorePassword");

    public MySqlServer {
        // Anything more would become part of the driver's URL.
        if (!host.matches("[\\p{L}\\p{N}_.-]+") && !InetAddresses.isInetAddress(host.replaceAll("^\\[|]$", ""))) {
            throw ErrorCode.SETTING_INVALID.failure(
                    "the MySQL host is '%s'".formatted(host.replaceFirst(".*@", "...@")),
                    "give only its name or address; the port is set apart from it");
        }
    }

    public static MySqlServer of(Map<String, String> options) {
        ReadableConfig config = Configuration.fromMap(options);
        Map<String, String> driver = new HashMap<>(Map.of(
                "connectTimeout",
                        String.valueOf(config.getOptional(MySqlSourceOptions.CONNECT_TIMEOUT)
                                .orElse(Duration.ofSeconds(5))
                                .toMillis()),
                "socketTimeout", "20000",
                "allowPublicKeyRetrieval", "true"));
        options.forEach((key, value) -> {
            if (key.startsWith(DRIVER_PROPERTIES)) {
                driver.put(driverName(key.substring(DRIVER_PROPERTIES.length())), value);
            }
        });
        DEBEZIUM_TLS.forEach(
                (option, property) -> driver.compute(property, (name, set) -> options.getOrDefault(option, set)));
        driver.replaceAll(
                (name, value) -> name.endsWith("KeyStoreUrl") && !value.contains(":") ? "file:" + value : value);
        return new MySqlServer(
                config.get(MySqlSourceOptions.HOSTNAME),
                config.get(MySqlSourceOptions.PORT),
                config.get(MySqlSourceOptions.USERNAME),
                config.get(MySqlSourceOptions.PASSWORD),
                driver);
    }

    /** A name that came through the environment has lost its capitals, and the driver would ignore it. */
    private static String driverName(String written) {
        return Stream.of(PropertyKey.values())
                .map(PropertyKey::getKeyName)
                .filter(written.replace(".", "")::equalsIgnoreCase)
                .findFirst()
                .orElse(written);
    }

    /** The settings as the driver understands them, its older spellings included. */
    public PropertySet settings() {
        PropertySet settings = new DefaultPropertySet();
        settings.initializeProperties(MySqlDriver.resolved(properties()));
        return settings;
    }

    public Connection connect() throws SQLException {
        return new MySqlDriver().connect("jdbc:mysql://" + this, properties());
    }

    private Properties properties() {
        Properties properties = new Properties();
        properties.putAll(driverProperties);
        // Values are parsed from the text that the server sends, and a silent reconnect would lose a read view.
        properties.putAll(Map.of(
                "user",
                user,
                "password",
                password,
                "characterEncoding",
                "UTF-8",
                "characterSetResults",
                "UTF-8",
                "useServerPrepStmts",
                "false",
                "useCursorFetch",
                "false",
                "autoReconnect",
                "false",
                // Or each streamed query would set the timeout and set it back, in two more round trips.
                "netTimeoutForStreamingResults",
                "0"));
        return properties;
    }

    @Override
    public String toString() {
        return HostAndPort.fromParts(host, port).toString();
    }
}
