package dev.tailrace.connector.jdbc;

import java.util.HashMap;
import java.util.Map;

/** The options of a {@code jdbc} table, with our defaults under the user's own. */
public final class JdbcOptions {
    public static final String CONNECTOR = "jdbc";

    private JdbcOptions() {}

    public static Map<String, String> withDefaults(Map<String, String> written) {
        Map<String, String> options = new HashMap<>(written);
        options.computeIfPresent("url", (key, url) -> {
            // Without TLS, a server that has just started can check a password only with its public key.
            String withKey = withParameter(url, "allowPublicKeyRetrieval", "true");
            return withParameter(withParameter(withKey, "rewriteBatchedStatements", "true"), "connectTimeout", "5000");
        });
        return options;
    }

    private static String withParameter(String url, String name, String value) {
        return url.contains(name + "=") ? url : url + (url.contains("?") ? "&" : "?") + name + "=" + value;
    }
}
