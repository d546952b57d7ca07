package dev.tailrace.connector.commit;

import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import java.util.List;
import java.util.Optional;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.OperatorStateStore;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple3;

/** A sink's id and progress, kept in checkpoints. */
public final class SinkState {
    private final ListState<Tuple3<String, Long, Long>> saved;
    private final ListState<String> savedNotes;
    private final boolean restored;
    private final String id;
    private SinkProgress progress;
    private Optional<String> notes;

    /** The label names a sink with no state, which can then tell that it has written before. */
    public SinkState(OperatorStateStore store, String label) throws Exception {
        saved = store.getListState(
                new ListStateDescriptor<>("sink", Types.TUPLE(Types.STRING, Types.LONG, Types.LONG)));
        savedNotes = store.getListState(new ListStateDescriptor<>("notes", Types.STRING));
        notes = Streams.stream(savedNotes.get()).findFirst();
        restored = !Iterables.isEmpty(saved.get());
        Tuple3<String, Long, Long> found =
                Streams.stream(saved.get()).findFirst().orElse(Tuple3.of(label, 0L, 0L));
        id = found.f0;
        progress = new SinkProgress(found.f1, found.f2);
    }

    public boolean isRestored() {
        return restored;
    }

    /** What the sink's writer keeps for itself. */
    public Optional<String> notes() {
        return notes;
    }

    public void note(String text) {
        notes = Optional.of(text);
    }

    /** The same for as long as the state lives. */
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
        savedNotes.update(notes.stream().toList());
    }
}
