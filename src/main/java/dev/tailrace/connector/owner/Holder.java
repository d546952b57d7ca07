package dev.tailrace.connector.owner;

import java.io.Serializable;

/**
 * One instance of a pipeline.
 *
 * @param state the id of its state directory, which a copy of that directory has too
 * @param place the machine and the path of that directory
 * @param process differs with every start of the service
 */
public record Holder(Owner owner, String state, String place, String process) implements Serializable {
    /** The directory's lock lets only one of the two run. */
    boolean hasDirectoryOf(Holder other) {
        return state.equals(other.state) && place.equals(other.place);
    }

    /** With its state, a pipeline stays itself under a new name or on a new server. */
    boolean isSamePipelineAs(Holder earlier) {
        return owner.continues(earlier.owner) || (state.equals(earlier.state) && owner.readsTheSameAs(earlier.owner));
    }
}
