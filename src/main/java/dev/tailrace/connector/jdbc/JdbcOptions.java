package dev.tailrace.connector.jdbc;

import com.google.common.collect.ImmutableMap;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.connector.jdbc.JdbcConnectionOptions;

/** The options of a {@code jdbc} table, with our defaults under the user's own. */
public final class JdbcOptions {
    public static final String CONNECTOR = "jdbc";

    private static final Map<String, String> PARAMETERS = ImmutableMap.of(
            // Without TLS, a server that has just started can check a password only with its public key.
            "allowPublicKeyRetrieval", "true",
            "rewriteBatchedStatements", "true",
            "connectTimeout", "5000",
            // Longer than a wait for a lock.
            "socketTimeout", "60000");

    private JdbcOptions() {}

    public static Map<String, String> withDefaults(Map<String, String> written) {
        Map<String, String> options = new HashMap<>(written);
        options.computeIfPresent("url", (key, url) -> withParameters(url));
        // Scripts name the class of old drivers.
        options.put("driver", MySqlDriver.class.getName());
        return options;
    }

    private static String withParameters(String written) {
        // An UPDATE that changes nothing must still say that it found its row.
        StringBuilder url = new StringBuilder(written.replaceAll("useAffectedRows=\\w+", "useAffectedRows=false"));
        PARAMETERS.forEach((name, value) -> {
            if (!written.contains(name + "=")) {
                url.append(url.indexOf("?") < 0 ? '?' : '&')
                        .append(name)
                        .append('=')
                        .append(value);
            }
        });
        return url.toString();
    }

    public static JdbcConnectionOptions connection(Map<String, String> options) {
        JdbcConnectionOptions.JdbcConnectionOptionsBuilder builder =
                new JdbcConnectionOptions.JdbcConnectionOptionsBuilder()
                        .withUrl(options.get("url"))
                        .withDriverName(options.get("driver"));
        Optional.ofNullable(options.get("username")).ifPresent(builder::withUsername);
        Optional.ofNullable(options.get("password")).ifPresent(builder::withPassword);
        return builder.build();
    }

    /** The dialect's own quoting does not escape a backtick. */
    public static String quote(String name) {
        return "`" + name.replace("`", "``") + "`";
    }
}
