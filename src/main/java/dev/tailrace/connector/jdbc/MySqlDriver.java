package dev.tailrace.connector.jdbc;

import com.mysql.cj.conf.PropertyDefinitions;
import com.mysql.cj.jdbc.NonRegisteringDriver;
import dev.tailrace.connector.io.SecretNames;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Collections;
import java.util.Properties;
import org.apache.flink.util.FlinkUserCodeClassLoader;

/**
 * Connector/J, resolving {@link SecretNames}. A cluster loads it anew for every job, and a registered driver
 * or its clean-up thread would keep that job's classes in memory for good.
 */
public final class MySqlDriver extends NonRegisteringDriver {
    public MySqlDriver() throws SQLException {
        System.setProperty(PropertyDefinitions.SYSP_disableAbandonedConnectionCleanup, "true");
        ClassLoader loader = getClass().getClassLoader();
        // Flink's JDBC connector has just listed the drivers, which makes the stock one register itself.
        for (Driver stock : Collections.list(DriverManager.getDrivers())) {
            if (loader instanceof FlinkUserCodeClassLoader
                    && loader.equals(stock.getClass().getClassLoader())) {
                DriverManager.deregisterDriver(stock);
            }
        }
    }

    public static Properties resolved(Properties written) {
        Properties properties = new Properties();
        written.forEach((name, value) -> properties.put(name, SecretNames.resolve(value.toString())));
        return properties;
    }

    @Override
    public Connection connect(String url, Properties properties) throws SQLException {
        return super.connect(SecretNames.resolve(url), resolved(properties));
    }
}
