package dev.tailrace.connector.mysql;

import static java.util.stream.Collectors.toMap;

import com.google.common.net.HostAndPort;
import java.io.Serializable;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Map;
import java.util.Properties;
import org.apache.flink.cdc.connectors.mysql.source.config.MySqlSourceOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ReadableConfig;

/** A MySQL server and the account to read it with. */
public record MySqlServer(String host, int port, String user, String password, Map<String, String> driverProperties)
        implements Serializable {
    private static final String DRIVER_PROPERTIES = "jdbc.properties.";

    public static MySqlServer of(Map<String, String> options) {
        ReadableConfig config = Configuration.fromMap(options);
        return new MySqlServer(
                config.get(MySqlSourceOptions.HOSTNAME),
                config.get(MySqlSourceOptions.PORT),
                config.get(MySqlSourceOptions.USERNAME),
                config.get(MySqlSourceOptions.PASSWORD),
                options.entrySet().stream()
                        .filter(option -> option.getKey().startsWith(DRIVER_PROPERTIES))
                        .collect(toMap(
                                option -> option.getKey().substring(DRIVER_PROPERTIES.length()), Map.Entry::getValue)));
    }

    public Connection connect() throws SQLException {
        Properties properties = new Properties();
        properties.put("connectTimeout", "5000");
        properties.put("socketTimeout", "20000");
        properties.put("allowPublicKeyRetrieval", "true");
        properties.putAll(driverProperties);
        properties.put("user", user);
        properties.put("password", password);
        return DriverManager.getConnection("jdbc:mysql://" + this, properties);
    }

    @Override
    public String toString() {
        return HostAndPort.fromParts(host, port).toString();
    }
}
