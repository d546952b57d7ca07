package dev.tailrace.connector.operator;

import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import dev.tailrace.connector.store.Bag;
import dev.tailrace.connector.store.Store;
import dev.tailrace.connector.store.StoreKey;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** One side of a join: its rows, by key. */
final class JoinInput {
    private static final int MANY_ROWS = 4;
    private static final int PADDED_BYTES = 80;

    /** The rows of one key, and what the batch does to them. */
    final class Rows {
        final List<RowData> removed = new ArrayList<>();
        final List<RowData> toAdd = new ArrayList<>();
        private final StoreKey key;
        private @Nullable Bag bag;
        private boolean changed;

        Rows(StoreKey key) {
            this.key = key;
        }

        Bag bag() {
            if (bag == null) {
                byte[] saved = store.get(key);
                bag = new Bag(store, key, saved == null ? null : new Input(saved));
            }
            return bag;
        }

        Bag toChange() {
            changed = true;
            return bag();
        }

        boolean anyMatch(Predicate<RowData> test) {
            Bag rows = bag();
            if (rows.isEmpty()) {
                return false;
            }
            // Reading carries out the removals that are noted, which moves the pages.
            changed |= rows.hasNotedRemovals();
            return rows.anyMatch((bytes, offset, length) -> test.test(codec.decode(bytes, offset, length)));
        }

        void save() {
            if (changed) {
                out.reset();
                bag().save(out);
                // A record that keeps its length can be changed in place, so one of many rows is padded.
                int padding = bag().size() < MANY_ROWS ? 0 : Math.floorMod(-out.position(), PADDED_BYTES);
                store.set(key, bag().isEmpty() ? null : Arrays.copyOf(out.getBuffer(), out.position() + padding));
            }
        }
    }

    final RowCodec codec;
    final Store store;

    /** As many NULLs as this side has columns. */
    final RowData nulls;

    private final RowCodec keys;
    private final int[] strictColumns;
    private final Output out = new Output(256, -1);

    JoinInput(Join.Side side, List<Integer> strictKeys, Store store) {
        this.codec = RowCodec.of(side.type());
        this.store = store;
        this.nulls = new GenericRowData(side.type().getFieldCount());
        this.keys = RowCodec.ofKey(side.type(), side.key());
        this.strictColumns = strictKeys.stream().mapToInt(side.key()::get).toArray();
    }

    /** Null for a row that can have no partner. */
    @Nullable
    StoreKey keyOf(RowData row) {
        for (int column : strictColumns) {
            if (row.isNullAt(column)) {
                return null;
            }
        }
        return keys.key(row);
    }
}
