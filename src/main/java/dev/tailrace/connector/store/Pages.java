package dev.tailrace.connector.store;

import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import java.util.Arrays;
import org.apache.flink.runtime.execution.CancelTaskException;
import org.jspecify.annotations.Nullable;

/**
 * A list of rows that grows at its end. Full pages are records of their own, and are never changed. The rest, the tail, is
 * saved by the list's owner, so a short list needs no record at all.
 */
final class Pages {
    /** The tail is written again with every change, so it is kept short. */
    private static final int LONGEST_SAVED_TAIL = 128;

    private static final int PAGE_BYTES = 1024;

    private final Store store;
    private final StoreKey owner;
    private final int list;
    private final Output tail;
    private long first;
    private long next;

    /** The list's number tells it from its owner's others. */
    Pages(Store store, StoreKey owner, int list, @Nullable Input saved) {
        this.store = store;
        this.owner = owner;
        this.list = list;
        int length = saved == null ? 0 : saved.readVarInt(true);
        this.tail = new Output(length + 16, -1);
        if (saved != null) {
            saved.readBytes(tail.getBuffer(), 0, length);
            tail.setPosition(length);
            first = saved.readVarLong(true);
            next = first + saved.readVarLong(true);
        }
    }

    boolean hasPages() {
        return first < next;
    }

    void add(byte[] bytes, int offset, int length) {
        tail.writeVarInt(length, true);
        tail.writeBytes(bytes, offset, length);
        if (tail.position() >= PAGE_BYTES) {
            turnPage();
        }
    }

    /** False also where a search would take longer than a note of the removal. */
    boolean removeFromTail(byte[] row) {
        if (hasPages() && tail.position() > LONGEST_SAVED_TAIL) {
            return false;
        }
        byte[] bytes = tail.getBuffer();
        return anyMatch(bytes, tail.position(), (same, offset, length) -> {
            int end = offset + length;
            if (!Arrays.equals(bytes, offset, end, row, 0, row.length)) {
                return false;
            }
            int start = offset - Output.varIntLength(length, true);
            System.arraycopy(bytes, end, bytes, start, tail.position() - end);
            tail.setPosition(tail.position() - (end - start));
            return true;
        });
    }

    boolean anyMatch(Bag.RowTest test) {
        for (long number = first; number < next; number++) {
            // A join can spend minutes here, and nothing else in it would notice that the job is cancelled.
            if (Thread.currentThread().isInterrupted()) {
                throw new CancelTaskException();
            }
            byte[] page = store.get(keyOf(number));
            if (page == null) {
                // It has expired, as the ones before it have.
                first = number + 1;
            } else if (anyMatch(page, page.length, test)) {
                return true;
            }
        }
        return anyMatch(tail.getBuffer(), tail.position(), test);
    }

    /** Takes out every row, and then adds those that pass again. The test may keep the bytes that it is shown. */
    void retain(Bag.RowTest test) {
        Bag.RowTest addAgain = (bytes, offset, length) -> {
            if (test.on(bytes, offset, length)) {
                add(bytes, offset, length);
            }
            return false;
        };
        byte[] oldTail = tail.toBytes();
        tail.reset();
        for (long end = next; first < end; first++) {
            StoreKey key = keyOf(first);
            byte[] page = store.get(key);
            if (page != null) {
                store.set(key, null);
                anyMatch(page, page.length, addAgain);
            }
        }
        anyMatch(oldTail, oldTail.length, addAgain);
    }

    void save(Output out) {
        if (tail.position() > LONGEST_SAVED_TAIL) {
            turnPage();
        }
        out.writeVarInt(tail.position(), true);
        out.writeBytes(tail.getBuffer(), 0, tail.position());
        out.writeVarLong(first, true);
        out.writeVarLong(next - first, true);
    }

    private void turnPage() {
        store.set(keyOf(next++), tail.toBytes());
        tail.reset();
    }

    private StoreKey keyOf(long page) {
        return owner.child(2 * page + list);
    }

    private static boolean anyMatch(byte[] page, int end, Bag.RowTest test) {
        Input rows = new Input(page, 0, end);
        while (rows.position() < end) {
            int length = rows.readVarInt(true);
            int offset = rows.position();
            rows.setPosition(offset + length);
            if (test.on(page, offset, length)) {
                return true;
            }
        }
        return false;
    }
}
