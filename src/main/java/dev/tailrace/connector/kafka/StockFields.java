package dev.tailrace.connector.kafka;

import org.apache.commons.lang3.reflect.FieldUtils;

/** The private fields of the stock connector. LibraryInternalsTest lists those that are used. */
final class StockFields {
    private StockFields() {}

    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
    static <T> T read(Object owner, String name) {
        try {
            return (T) FieldUtils.readField(owner, name, true);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }

    static void write(Object owner, String name, Object value) {
        try {
            FieldUtils.writeField(owner, name, value, true);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }
}
