package dev.tailrace.connector.table;

import dev.tailrace.connector.change.OriginColumn;
import java.util.List;
import java.util.Map;

/**
 * What a source or sink can know only once the whole job is planned.
 *
 * @param ordinal tells this source or sink from the job's others
 * @param input what a sink is sent
 * @param repairable whether a repair brings a sink's output in step with the captured table, wherever it stood
 */
public record PlanContext(Job job, int ordinal, Input input, boolean repairable) {
    public static final PlanContext NONE =
            new PlanContext(new Job("", 0, Map.of(), new RunOptionsSlot()), 0, Input.NONE, false);

    /**
     * The same for all sources and sinks.
     *
     * @param id a hash that no other pipeline has
     * @param kafka the client properties of the job's first Kafka table; empty if it has none
     */
    public record Job(String name, long id, Map<String, String> kafka, RunOptionsSlot run) {}

    /**
     * A sink's input.
     *
     * @param derivedKey the columns that identify a row, or none
     * @param oneRow whether it never has two rows at a time
     * @param updating whether it holds more than inserts
     * @param hasWatermarks whether all of its sources have them
     * @param hasOrigin whether each row has an {@link OriginColumn} behind the sink's own
     * @param named the columns of the INSERT's list; none if it has no list
     */
    public record Input(
            List<Integer> derivedKey,
            boolean oneRow,
            boolean updating,
            boolean hasWatermarks,
            boolean hasOrigin,
            List<Integer> named) {
        public static final Input NONE = new Input(List.of(), false, false, false, false, List.of());
    }

    /** A source or sink that the planner calls before it asks for the runtime. */
    public interface Aware {
        void bind(PlanContext plan);
    }

    /** A name for this one end of this one pipeline, on servers that pipelines share. */
    public String label() {
        return labelOf(job.id()) + "-" + ordinal;
    }

    /** What the labels of a job's ends start with. */
    public static String labelOf(long job) {
        return "%016x".formatted(job);
    }
}
