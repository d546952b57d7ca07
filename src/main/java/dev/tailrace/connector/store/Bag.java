package dev.tailrace.connector.store;

import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A multiset of rows of any size, which can be changed without being read. A removal is only noted. It is carried out when the
 * rows are next read, or when there are as many notes as rows.
 */
public final class Bag {
    private static final int BYTES_AROUND_A_NOTE = 100;

    /** Is shown a row in bytes that stay as they are until the bag is changed. */
    public interface RowTest {
        boolean on(byte[] bytes, int offset, int length);
    }

    private final Store store;
    private final StoreKey key;
    private final Pages rows;
    private @Nullable Pages removals;
    private long size;
    private long removalCount;

    /** Its pages go below the key. What {@link #save} wrote is kept by the caller. */
    public Bag(Store store, StoreKey key, @Nullable Input saved) {
        this.store = store;
        this.key = key;
        this.rows = new Pages(store, key, 0, saved);
        if (saved != null) {
            size = saved.readVarLong(true);
            removalCount = saved.readVarLong(true);
            removals = removalCount == 0 ? null : new Pages(store, key, 1, saved);
        }
    }

    public long size() {
        return size;
    }

    public boolean isEmpty() {
        return size == 0;
    }

    public boolean hasNotedRemovals() {
        return removals != null;
    }

    public void add(byte[] row) {
        rows.add(row, 0, row.length);
        size++;
    }

    /** False if the row is known not to be there. */
    public boolean remove(byte[] row) {
        if (!rows.removeFromTail(row)) {
            if (!rows.hasPages()) {
                return false;
            }
            removals = removals == null ? new Pages(store, key, 1, null) : removals;
            removals.add(row, 0, row.length);
            removalCount++;
        }
        size--;
        if (removalCount > size) {
            consolidate();
        }
        return true;
    }

    /** In the order of their adding, up to the first that passes. */
    public boolean anyMatch(RowTest test) {
        consolidate();
        return rows.anyMatch(test);
    }

    public void clear() {
        rows.retain((bytes, offset, length) -> false);
        size = 0;
        consolidate();
    }

    public void save(Output out) {
        rows.save(out);
        out.writeVarLong(size, true);
        out.writeVarLong(removalCount, true);
        if (removals != null) {
            removals.save(out);
        }
    }

    /** Goes through the rows once for as many notes as fit in memory. */
    private void consolidate() {
        if (removals == null) {
            return;
        }
        Multiset<ByteBuffer> notes = HashMultiset.create();
        removals.retain((bytes, offset, length) -> {
            notes.add(ByteBuffer.wrap(bytes, offset, length));
            if (notes.elementSet().size() * (long) (length + BYTES_AROUND_A_NOTE) > store.largeBatchBytes() / 4) {
                drop(notes);
            }
            return false;
        });
        drop(notes);
        removals = null;
        removalCount = 0;
    }

    /** Counts the rows anew, since a note may be of a row that has expired or was never added. */
    private void drop(Multiset<ByteBuffer> notes) {
        size = 0;
        rows.retain((bytes, offset, length) -> {
            boolean stays = !notes.remove(ByteBuffer.wrap(bytes, offset, length));
            size += stays ? 1 : 0;
            return stays;
        });
        notes.clear();
    }
}
