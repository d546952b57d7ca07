package dev.tailrace.connector.time;

import com.google.common.collect.Streams;
import java.util.Comparator;
import java.util.List;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.state.StateInitializationContext;

/** A watermark in checkpoints. Flink's own begin again at every start, and would then let closed windows open anew. */
final class SavedWatermark {
    private final ListState<Long> state;
    private long millis;

    /** Of several tasks' the lowest holds, as it did for the operator behind them. */
    SavedWatermark(StateInitializationContext context) throws Exception {
        state = context.getOperatorStateStore().getUnionListState(new ListStateDescriptor<>("watermark", Types.LONG));
        millis = Streams.stream(state.get()).min(Comparator.naturalOrder()).orElse(Long.MIN_VALUE);
    }

    long millis() {
        return millis;
    }

    void advanceTo(long next) {
        millis = Math.max(millis, next);
    }

    /** A task that has had no watermark is idle, and held nothing back. */
    void save() throws Exception {
        state.update(millis == Long.MIN_VALUE ? List.of() : List.of(millis));
    }
}
