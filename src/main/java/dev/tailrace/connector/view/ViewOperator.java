package dev.tailrace.connector.view;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import dev.tailrace.connector.json.JsonOptions;
import dev.tailrace.connector.json.MessageWriter;
import dev.tailrace.problem.ErrorCode;
import java.io.IOException;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.OperatorStateStore;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.util.RowDataUtil;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Folds a changelog into a view's rows, keeps them in checkpoints, and shows those of the newest complete one. */
final class ViewOperator extends AbstractStreamOperator<RowData> implements OneInputStreamOperator<RowData, RowData> {
    private static final long serialVersionUID = 1L;

    private final String name;
    private final RowType type;
    private final int[] key;
    private final boolean keyed;
    private transient @Nullable Running running;

    ViewOperator(String name, RowType type, int[] key, boolean oneRow) {
        this.name = name;
        this.keyed = oneRow || key.length > 0;
        this.type = type;
        this.key = key;
        // So that a type that JSON cannot hold is refused while planning.
        MessageWriter unused = new MessageWriter(type, JsonOptions.DEFAULT);
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        Running started = new Running(context.getOperatorStateStore());
        running = started;
        getMetricGroup().addGroup(ViewRows.METRIC_GROUP).gauge(name, () -> started.shown);
    }

    @Override
    public void processElement(StreamRecord<RowData> element) throws IOException {
        requireNonNull(running).apply(element.getValue());
        output.collect(element);
    }

    @Override
    public void finish() {
        requireNonNull(running).ended = true;
        running.changed = true;
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        requireNonNull(running).save(context.getCheckpointId());
    }

    @Override
    public void notifyCheckpointComplete(long checkpointId) throws Exception {
        super.notifyCheckpointComplete(checkpointId);
        requireNonNull(running).show(checkpointId);
    }

    private final class Running {
        private final MessageWriter rowWriter = new MessageWriter(type, JsonOptions.DEFAULT);
        private final MessageWriter keyWriter = new MessageWriter(type, key, JsonOptions.DEFAULT);

        /** By key. With no key a row is its own, and may be there many times. */
        private final ListMultimap<String, String> rows = LinkedListMultimap.create();

        private final NavigableMap<Long, ViewRows> awaitingCheckpoint = new TreeMap<>();
        private final ListState<Tuple2<String, String>> savedRows;
        private final ListState<Boolean> savedOverflow;
        private volatile ViewRows shown;
        private boolean overflowed;
        private boolean changed;
        private boolean ended;
        private long characters;

        Running(OperatorStateStore store) throws Exception {
            savedRows = store.getListState(new ListStateDescriptor<>("rows", Types.TUPLE(Types.STRING, Types.STRING)));
            savedOverflow = store.getListState(new ListStateDescriptor<>("overflowed", Boolean.class));
            savedRows.get().forEach(row -> add(row.f0, row.f1));
            overflowed = Iterables.contains(savedOverflow.get(), true);
            shown = current();
        }

        void apply(RowData change) throws IOException {
            if (overflowed) {
                return;
            }
            changed = true;
            String row = new String(rowWriter.plain(change), UTF_8);
            String rowKey = keyed ? new String(keyWriter.plain(change), UTF_8) : row;
            List<String> same = rows.get(rowKey);
            if (!keyed && same.isEmpty() && RowDataUtil.isRetractMsg(change)) {
                throw ErrorCode.QUERY_FAILED.failure(
                        "the view %s has no key, and was told to remove a row that it does not hold".formatted(name),
                        "select the key's columns too, or leave out values that change by themselves, such as NOW()");
            }
            if (!same.isEmpty() && (keyed || RowDataUtil.isRetractMsg(change))) {
                characters -= same.remove(0).length();
            }
            if (RowDataUtil.isAccumulateMsg(change)) {
                add(rowKey, row);
            }
            if (rows.size() > ViewRows.MOST_ROWS || characters > (long) ViewRows.MOST_MEBIBYTES << 20) {
                overflowed = true;
                rows.clear();
            }
        }

        void save(long checkpointId) throws Exception {
            if (changed) {
                changed = false;
                savedRows.update(rows.entries().stream()
                        .map(row -> Tuple2.of(row.getKey(), row.getValue()))
                        .toList());
                savedOverflow.update(List.of(overflowed));
                awaitingCheckpoint.put(checkpointId, current());
            }
        }

        void show(long checkpointId) {
            NavigableMap<Long, ViewRows> complete = awaitingCheckpoint.headMap(checkpointId, true);
            if (!complete.isEmpty()) {
                shown = complete.lastEntry().getValue();
                complete.clear();
            }
        }

        private void add(String rowKey, String row) {
            rows.put(rowKey, row);
            characters += row.length();
        }

        private ViewRows current() {
            return new ViewRows(List.copyOf(rows.values()), overflowed, ended);
        }
    }
}
