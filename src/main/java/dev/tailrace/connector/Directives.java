package dev.tailrace.connector;

import java.io.Serializable;

/**
 * What the supervisor asks of one run of the job, beyond its script.
 *
 * @param repair whether the source forgets its position, and publishes what differs between the table and its topic
 * @param committedCheckpoint one that is known to have committed all that it holds; zero for none
 * @param rowsPerSecond the most rows to read from MySQL; zero for no limit
 */
public record Directives(boolean repair, long committedCheckpoint, long rowsPerSecond) implements Serializable {
    public static final Directives NONE = new Directives(false, 0, 0);
}
