package dev.tailrace.connector.commit;

import com.google.common.collect.Streams;
import java.util.List;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.OperatorStateStore;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple3;

/** A sink's id and progress, kept in checkpoints. */
public final class SinkState {
    private final ListState<Tuple3<String, Long, Long>> saved;
    private final String id;
    private SinkProgress progress;

    /** The label names a sink with no state, which can then tell that it has written before. */
    public SinkState(OperatorStateStore store, String label) throws Exception {
        saved = store.getListState(
                new ListStateDescriptor<>("sink", Types.TUPLE(Types.STRING, Types.LONG, Types.LONG)));
        Tuple3<String, Long, Long> restored =
                Streams.stream(saved.get()).findFirst().orElse(Tuple3.of(label, 0L, 0L));
        id = restored.f0;
        progress = new SinkProgress(restored.f1, restored.f2);
    }

    public String id() {
        return id;
    }

    public SinkProgress progress() {
        return progress;
    }

    public void sealed(long checkpointId) {
        progress = new SinkProgress(checkpointId, progress.written());
    }

    public void written(long checkpointId) {
        progress = new SinkProgress(progress.sealed(), checkpointId);
    }

    public void save() throws Exception {
        saved.update(List.of(Tuple3.of(id, progress.sealed(), progress.written())));
    }
}
