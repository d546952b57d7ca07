package dev.tailrace.connector;

import java.util.List;
import java.util.Map;

/**
 * What a source or sink can know only once the whole job is planned.
 *
 * @param ordinal tells this source or sink from the job's others
 * @param derivedKey the columns that identify a row of a sink's input, or none
 * @param oneRow whether a sink's input never has two rows at a time
 * @param updating whether a sink's input holds more than inserts
 * @param hasWatermarks whether all of a sink's sources have them
 */
public record Placement(
        Job job, int ordinal, List<Integer> derivedKey, boolean oneRow, boolean updating, boolean hasWatermarks) {
    public static final Placement NONE = new Placement(new Job("", 0, Map.of(), Directives.NONE), 0);

    public Placement(Job job, int ordinal) {
        this(job, ordinal, List.of(), false, false, false);
    }

    /**
     * The same for all sources and sinks.
     *
     * @param id a hash that no other pipeline has
     * @param kafka the client properties of the job's first Kafka table; empty if it has none
     */
    public record Job(String name, long id, Map<String, String> kafka, Directives directives) {}

    /** A source or sink that the planner calls before it asks for the runtime. */
    public interface Aware {
        void place(Placement placement);
    }

    /** A name for this one end of this one pipeline, on servers that pipelines share. */
    public String label() {
        return "%016x-%d".formatted(job.id(), ordinal);
    }
}
