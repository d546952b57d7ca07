package dev.tailrace.connector.owner;

import java.util.function.Supplier;

/**
 * A topic or a table that a pipeline writes.
 *
 * @param kind such as "topic", for messages
 * @param name as its store and the settings spell it
 * @param appended whether rows are only ever added, so that several writers do each other no harm
 * @param register opens it
 */
public record Output(String kind, String name, boolean appended, Supplier<Register> register) {
    @Override
    public String toString() {
        return "the " + kind + " " + name;
    }
}
