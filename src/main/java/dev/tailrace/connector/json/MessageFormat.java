package dev.tailrace.connector.json;

import java.util.Locale;

/** The formats of table mode. */
public enum MessageFormat {
    DEBEZIUM_JSON,
    CHANGELOG_JSON,
    UPSERT;

    public static MessageFormat named(String name) {
        return valueOf(name.toUpperCase(Locale.ROOT).replace('-', '_'));
    }
}
