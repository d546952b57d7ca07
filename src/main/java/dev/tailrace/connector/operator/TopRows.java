package dev.tailrace.connector.operator;

import static java.util.Objects.requireNonNull;

import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import dev.tailrace.connector.store.Bag;
import dev.tailrace.connector.store.Store;
import dev.tailrace.connector.store.StoreKey;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * A multiset that knows its first rows in some order. Those and a reserve are kept sorted. The others lie in a {@link Bag}, which
 * is read only when the reserve has run out. It then gives up a number of rows that grows with its size, so that a removal costs
 * little on average.
 */
final class TopRows {
    private static final int RESERVE = 8;
    private static final int BYTES_AROUND_A_ROW = 100;

    /**
     * @param count how many first rows are asked for
     * @param updating whether rows can be removed. If not, only the first are kept
     * @param newestFirst whether a row goes before those that it ties with
     */
    record Order(RowCodec codec, Comparator<RowData> comparator, int count, boolean updating, boolean newestFirst) {}

    private final class Entry {
        final byte[] bytes;
        private @Nullable RowData row;

        Entry(byte[] bytes) {
            this.bytes = bytes;
        }

        RowData row() {
            row = row == null ? order.codec().decode(bytes) : row;
            return row;
        }
    }

    private final Order order;
    private final List<Entry> sorted = new ArrayList<>();

    /** None of these comes before a sorted one. */
    private final Bag rest;

    private final long room;

    TopRows(Order order, Store store, StoreKey key, @Nullable Input saved) {
        this.order = order;
        for (int left = saved == null ? 0 : saved.readVarInt(true); left > 0; left--) {
            sorted.add(new Entry(RowCodec.readSized(requireNonNull(saved))));
        }
        this.rest = new Bag(store, key, order.updating() ? saved : null);
        this.room = Math.max(sorted.size(), (long) order.count() + (order.updating() ? RESERVE : 0));
    }

    boolean isEmpty() {
        return sorted.isEmpty() && rest.isEmpty();
    }

    /** Takes the row in both forms, and keeps only its bytes. Returns about how much memory that takes. */
    int add(RowData view, byte[] row) {
        int place = placeOf(view, !order.newestFirst());
        if (place == sorted.size() && (place >= room || !rest.isEmpty())) {
            demote(row);
            return 0;
        }
        sorted.add(place, new Entry(row));
        if (sorted.size() > room) {
            demote(sorted.remove(sorted.size() - 1).bytes);
            return 0;
        }
        return row.length + BYTES_AROUND_A_ROW;
    }

    void remove(RowData view, byte[] row) {
        for (int place = placeOf(view, false); place < sorted.size() && compare(view, place) == 0; place++) {
            if (Arrays.equals(sorted.get(place).bytes, row)) {
                sorted.remove(place);
                return;
            }
        }
        rest.remove(row);
    }

    List<byte[]> first() {
        if (sorted.size() < order.count() && !rest.isEmpty()) {
            promote((long) order.count() - sorted.size() + RESERVE + 4 * (long) Math.sqrt((double) rest.size()));
        }
        List<byte[]> first = new ArrayList<>();
        sorted.subList(0, Math.min(order.count(), sorted.size())).forEach(entry -> first.add(entry.bytes));
        return first;
    }

    void clear() {
        sorted.clear();
        rest.clear();
    }

    void save(Output out) {
        out.writeVarInt(sorted.size(), true);
        sorted.forEach(entry -> RowCodec.writeSized(out, entry.bytes));
        if (order.updating()) {
            rest.save(out);
        }
    }

    private void demote(byte[] row) {
        if (order.updating()) {
            rest.add(row);
        }
    }

    private void promote(long count) {
        Comparator<Entry> byOrder = Comparator.comparing(Entry::row, order.comparator());
        PriorityQueue<Entry> best = new PriorityQueue<>(byOrder.reversed());
        rest.anyMatch((bytes, offset, length) -> {
            Entry entry = new Entry(Arrays.copyOfRange(bytes, offset, offset + length));
            if (best.size() < count) {
                best.add(entry);
            } else if (byOrder.compare(entry, best.element()) < 0) {
                best.remove();
                best.add(entry);
            }
            return false;
        });
        best.stream().sorted(byOrder).forEachOrdered(entry -> {
            sorted.add(entry);
            rest.remove(entry.bytes);
        });
    }

    /** Where a row belongs: behind the sorted rows that it ties with, or before them. */
    private int placeOf(RowData row, boolean behindTies) {
        int low = 0;
        int high = sorted.size();
        // Most rows come after all of these, so the last is tried first.
        for (int middle = high - 1; low < high; middle = (low + high) >>> 1) {
            int comparison = compare(row, middle);
            if (comparison > 0 || (comparison == 0 && behindTies)) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    private int compare(RowData row, int place) {
        return order.comparator().compare(row, sorted.get(place).row());
    }
}
