package dev.tailrace.connector.json;

import java.util.Locale;

/** The formats of table mode. */
public enum MessageFormat {
    DEBEZIUM_JSON,
    /** The same, with Kafka Connect's schema around each key and value. */
    CONNECT_JSON,
    CHANGELOG_JSON,
    UPSERT;

    public boolean hasEnvelope() {
        return this == DEBEZIUM_JSON || this == CONNECT_JSON;
    }

    public static MessageFormat named(String name) {
        return valueOf(name.toUpperCase(Locale.ROOT).replace('-', '_'));
    }
}
