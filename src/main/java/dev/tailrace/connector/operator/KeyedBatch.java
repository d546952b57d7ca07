package dev.tailrace.connector.operator;

import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import dev.tailrace.connector.store.Bag;
import dev.tailrace.connector.store.Store;
import dev.tailrace.connector.store.StoreKey;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** The keys that an operator has touched since it last passed its changes on, each with its state decoded. */
abstract class KeyedBatch<S> implements Operation.Evaluator {
    private static final int BYTES_AROUND_A_KEY = 200;

    /** A large batch outlives collections, which costs more than it saves where keys hardly ever come again. */
    private static final double LEAST_ROWS_PER_KEY = 1.5;

    private static final int SMALL_BATCHES_BETWEEN_TRIES = 1_000;

    final Store store;

    private final RowCodec keys;
    private Map<StoreKey, S> touched = new LinkedHashMap<>();
    private final Output out = new Output(256, -1);
    private long bytes;
    private long rows;
    private int smallBatchesLeft;
    private boolean atCheckpoint;
    private @Nullable Bag postponed;

    KeyedBatch(Store store, RowCodec keys) {
        this.store = store;
        this.keys = keys;
    }

    abstract S restore(StoreKey key, @Nullable Input saved) throws Exception;

    /** Returns about how many bytes of memory the state has gained. */
    abstract int apply(S state, RowData row) throws Exception;

    /** Gives what has changed since the state was restored, and writes the state. If it writes nothing, the key is removed. */
    abstract void settle(StoreKey key, S state, Output saved) throws Exception;

    /** Whether a key that stays in the batch saves work further on, so that a larger batch may pay. */
    boolean gainsFromLargeBatches() {
        return false;
    }

    @Override
    public final void accept(int input, RowData row) throws Exception {
        int gained = apply(stateOf(keys.key(row)), row);
        bytes += gained;
        rows++;
        if (bytes > batchBytes()) {
            if (bytes > store.batchBytes() * 2 && rows < touched.size() * LEAST_ROWS_PER_KEY) {
                smallBatchesLeft = SMALL_BATCHES_BETWEEN_TRIES;
            }
            settleAll();
        }
    }

    @Override
    public void flush() throws Exception {
        atCheckpoint = true;
        settleAll();
        if (postponed != null) {
            postponed.anyMatch((page, offset, length) -> {
                settleAgain(StoreKey.of(Arrays.copyOfRange(page, offset, offset + length)));
                return false;
            });
            postponed.clear();
            postponed = null;
        }
        atCheckpoint = false;
    }

    /** Whether every task before this one has passed on all that it has. */
    final boolean isAtCheckpoint() {
        return atCheckpoint;
    }

    /** Has the key settled once more, before the next checkpoint. Its state must have no records below it. */
    final void postpone(StoreKey key) {
        postponed = postponed == null ? new Bag(store, key, null) : postponed;
        postponed.add(key.bytes());
    }

    final S stateOf(StoreKey key) throws Exception {
        S state = touched.get(key);
        if (state == null) {
            byte[] saved = store.get(key);
            state = restore(key, saved == null ? null : new Input(saved));
            touched.put(key, state);
            // A state that is larger than a batch must not be written again for every row.
            bytes += Math.min(batchBytes() / 64, BYTES_AROUND_A_KEY + (saved == null ? 0 : 4L * saved.length));
        }
        return state;
    }

    private void settleAgain(StoreKey key) {
        try {
            S unused = stateOf(key);
            settleAll();
        } catch (Exception e) {
            ExceptionUtils.rethrow(e);
        }
    }

    private void settleAll() throws Exception {
        for (Map.Entry<StoreKey, S> entry : touched.entrySet()) {
            out.reset();
            settle(entry.getKey(), entry.getValue(), out);
            store.set(entry.getKey(), out.position() == 0 ? null : out.toBytes());
        }
        touched = new LinkedHashMap<>();
        bytes = 0;
        rows = 0;
        smallBatchesLeft = Math.max(0, smallBatchesLeft - 1);
    }

    private long batchBytes() {
        return gainsFromLargeBatches() && smallBatchesLeft == 0 ? store.largeBatchBytes() : store.batchBytes();
    }
}
