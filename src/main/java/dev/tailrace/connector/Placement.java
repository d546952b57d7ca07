package dev.tailrace.connector;

import java.util.List;

/**
 * What a source or sink can know only once the whole job is planned.
 *
 * @param pipelineId a hash that no other pipeline has
 * @param ordinal tells this source or sink from the job's others
 * @param derivedKey the columns that identify a row of a sink's input, or none
 * @param updating whether a sink's input holds more than inserts
 */
public record Placement(long pipelineId, int ordinal, List<Integer> derivedKey, boolean updating) {
    /** A source or sink that the planner calls before it asks for the runtime. */
    public interface Aware {
        void place(Placement placement);
    }
}
