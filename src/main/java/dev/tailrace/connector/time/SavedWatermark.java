package dev.tailrace.connector.time;

import static java.util.Objects.requireNonNullElse;

import org.apache.flink.api.common.state.BroadcastState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.state.StateInitializationContext;

/** A watermark in checkpoints. Flink's own begin again at every start, and would then let closed windows open anew. */
final class SavedWatermark {
    private final BroadcastState<Boolean, Long> state;
    private long millis;

    /** Broadcast state gives a new task another's. Union state would too, but allows no checkpoint once some tasks have ended. */
    SavedWatermark(StateInitializationContext context) throws Exception {
        state = context.getOperatorStateStore()
                .getBroadcastState(new MapStateDescriptor<>("watermark", Types.BOOLEAN, Types.LONG));
        millis = requireNonNullElse(state.get(true), Long.MIN_VALUE);
    }

    long millis() {
        return millis;
    }

    void advanceTo(long next) {
        millis = Math.max(millis, next);
    }

    void save() throws Exception {
        state.put(true, millis);
    }
}
