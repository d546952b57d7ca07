package dev.tailrace.connector.store;

import com.google.common.primitives.Longs;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Finds the newest record of a key in a log. What was used last is in a {@link HashIndex}. When the budget does not let that grow,
 * it becomes an {@link IndexRun}, and its memory is shared with the runs' filters from then on.
 */
final class Index {
    /** No table is refused this much. */
    private static final int SMALL_TABLE_BYTES = 1024;

    /** Each run is at least so many times the size of the next, so that there are few. */
    private static final int RUN_RATIO = 6;

    private static final double MOST_FILTER_BYTES_PER_ENTRY = 1.5;

    private final Log log;
    private final PageFile file;
    private final MemoryBudget.Account memory;
    private final HashIndex table = new HashIndex();

    /** The newest first. */
    private final List<IndexRun> runs = new ArrayList<>();

    private long reservedBytes;

    Index(Log log, PageFile file, MemoryBudget.Account memory) {
        this.log = log;
        this.file = file;
        this.memory = memory;
    }

    /** Returns the key's slot, which is valid until the next find or add, and points the record at the key's newest. */
    int find(int hash, byte[] key, LogRecord record) {
        int slot = table.firstSlot(hash);
        while (slot != HashIndex.NONE && !log.read(table.address(slot), record).hasKey(key)) {
            slot = table.nextSlot(hash, slot);
        }
        return slot != HashIndex.NONE || runs.isEmpty() ? slot : findOnDisk(hash, key, record);
    }

    long peekSlot(int hash) {
        return table.home(hash);
    }

    int peekRecord(int hash) {
        int slot = table.firstSlot(hash);
        return slot == HashIndex.NONE ? 0 : log.peek(table.address(slot));
    }

    long address(int slot) {
        return table.address(slot);
    }

    void move(int slot, long address) {
        table.move(slot, address);
    }

    /** For a key that was not found. Returns its slot. */
    int add(int hash, long address) {
        if (table.isFull()) {
            makeRoom();
        }
        return table.add(hash, address);
    }

    /** For a record in the block that is about to be deleted. False if a newer one has replaced it. */
    boolean remove(LogRecord record, long address) {
        int hash = record.hash();
        int slot = table.slotOf(hash, address);
        if (slot == HashIndex.NONE && !runs.isEmpty()) {
            int unused = find(hash, record.key(), new LogRecord());
            slot = table.slotOf(hash, address);
        }
        if (slot != HashIndex.NONE) {
            table.remove(slot);
        }
        return slot != HashIndex.NONE;
    }

    private int findOnDisk(int hash, byte[] key, LogRecord record) {
        for (IndexRun run : runs) {
            long address = run.find(
                    hash,
                    found -> found >= log.start() && log.read(found, record).hasKey(key));
            if (address != HashIndex.NONE) {
                return add(hash, address);
            }
        }
        return HashIndex.NONE;
    }

    private void makeRoom() {
        long more = 2 * table.bytes() + runBytes() - reservedBytes;
        if (table.bytes() < SMALL_TABLE_BYTES || memory.hasRoomForIndex(more)) {
            reservedBytes += more;
            memory.addToIndexes(more);
            table.grow();
        } else {
            spill();
            table.clear(Math.max(SMALL_TABLE_BYTES, reservedBytes - runBytes()));
        }
    }

    private void spill() {
        long[] entries = table.entries(log.start());
        Arrays.sort(entries);
        while (!runs.isEmpty() && runs.get(0).size() < (long) RUN_RATIO * entries.length) {
            entries = Longs.concat(runs.remove(0).dissolve(log.start()), entries);
        }
        Arrays.sort(entries);
        entries = withoutRepeats(entries);
        long all = entries.length + runs.stream().mapToLong(IndexRun::size).sum();
        double bytesPerEntry = Math.min(MOST_FILTER_BYTES_PER_ENTRY, 0.75 * (double) reservedBytes / (double) all);
        runs.add(0, new IndexRun(file, entries, log.start(), (long) (bytesPerEntry * entries.length)));
    }

    /** A key that is read comes back into the table, and so into another run. */
    private static long[] withoutRepeats(long[] sorted) {
        return IntStream.range(0, sorted.length)
                .filter(place -> place == 0 || sorted[place] != sorted[place - 1])
                .mapToLong(place -> sorted[place])
                .toArray();
    }

    private long runBytes() {
        return runs.stream().mapToLong(IndexRun::bytes).sum();
    }
}
