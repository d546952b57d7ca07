package dev.tailrace.connector.store;

import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import org.jspecify.annotations.Nullable;

/**
 * A map from keys to values, kept as a {@link Log} and a {@link HashIndex}. Once half of the log is outdated, the live records
 * of its oldest block are written again at its end. Once the index may not grow, they go cold instead: each becomes an entry of
 * its own in the backend, where it costs no memory.
 */
final class Shard {
    /** The backend's block that says which others there are. */
    private static final long HEADER = 0;

    /** No index is refused this much. */
    private static final int SMALL_INDEX_BYTES = 1024;

    private final int number;
    private final Backend backend;
    private final MemoryBudget.Account memory;
    private final Log log;
    private final HashIndex index = new HashIndex();
    private final LogRecord found = new LogRecord();
    private final LogRecord scanned = new LogRecord();
    private long logBytes;
    private long liveBytes;
    private boolean hasColdRecords;
    private boolean changed;

    /** Reads the whole log, to make the index. */
    Shard(int number, Backend backend, BlockCache cache, MemoryBudget.Account memory) {
        this.number = number;
        this.backend = backend;
        this.memory = memory;
        byte[] saved = backend.block(number, HEADER);
        if (saved == null) {
            log = new Log(number, backend, cache, HEADER + 1, HEADER + 1);
        } else {
            Input header = new Input(saved);
            log = new Log(number, backend, cache, header.readLong(), header.readLong());
            hasColdRecords = header.readBoolean();
        }
        for (long block = log.first(); block < log.next(); block++) {
            byte[] records = log.copyOf(block);
            for (int offset = 0; offset < records.length; offset = scanned.end()) {
                int hash = scanned.at(records, offset).hash();
                note(find(hash, scanned.key()), hash, Log.address(block, offset), scanned);
            }
        }
    }

    /** A record from before the oldest time counts as removed. */
    byte @Nullable [] get(StoreKey key, long oldest) {
        if (find(key.hashCode(), key.bytes()) == HashIndex.NONE) {
            byte[] cold = hasColdRecords ? backend.record(number, key.bytes()) : null;
            if (cold == null) {
                return null;
            }
            found.at(cold, 0);
        }
        return found.isRemoval() || found.wasWrittenBefore(oldest) ? null : found.value();
    }

    void write(StoreKey key, LogRecord record, long oldest) {
        while (index.isFull() && index.bytes() >= SMALL_INDEX_BYTES && !memory.hasRoomForIndex(index.bytes())) {
            clearFirstBlock(oldest, true);
        }
        int slot = find(key.hashCode(), key.bytes());
        if (record.isRemoval() && (slot == HashIndex.NONE ? !hasColdRecords : found.isRemoval())) {
            return;
        }
        boolean fits = slot != HashIndex.NONE && !record.isRemoval() && found.liveBytes() == record.length();
        if (fits && log.overwrite(index.address(slot), record)) {
            return;
        }
        note(slot, key.hashCode(), append(record), record);
        while (logBytes > 2 * (liveBytes + Log.BLOCK_BYTES)) {
            clearFirstBlock(oldest, false);
        }
    }

    void dropExpired(long oldest) {
        for (long end = log.next(); log.first() < end && hasExpired(log.copyOf(log.first()), oldest); ) {
            clearFirstBlock(oldest, false);
        }
    }

    void save() {
        if (changed) {
            log.save();
            Output header = new Output(2 * Long.BYTES + 1);
            header.writeLong(log.first());
            header.writeLong(log.next());
            header.writeBoolean(hasColdRecords);
            backend.setBlock(number, HEADER, header.getBuffer());
            changed = false;
        }
    }

    /** Leaves the record in {@link #found}. */
    private int find(int hash, byte[] key) {
        int slot = index.firstSlot(hash);
        while (slot != HashIndex.NONE && !log.read(index.address(slot), found).hasKey(key)) {
            slot = index.nextSlot(hash, slot);
        }
        return slot;
    }

    /** The slot is what {@link #find} gave last. */
    private void note(int slot, int hash, long address, LogRecord record) {
        logBytes += record.length();
        liveBytes += record.liveBytes();
        if (slot == HashIndex.NONE) {
            long before = index.bytes();
            index.add(hash, address);
            if (index.bytes() > before) {
                memory.addToIndexes(index.bytes() - before);
            }
        } else {
            liveBytes -= found.liveBytes();
            index.move(slot, address);
        }
    }

    private long append(LogRecord record) {
        changed = true;
        return log.append(record);
    }

    private boolean hasExpired(byte[] records, long oldest) {
        for (int offset = 0; offset < records.length; offset = scanned.end()) {
            if (scanned.at(records, offset).wasWrittenBefore(oldest)) {
                return true;
            }
        }
        return false;
    }

    private void clearFirstBlock(long oldest, boolean goesCold) {
        long block = log.first();
        byte[] records = log.copyOf(block);
        log.deleteFirst();
        logBytes -= records.length;
        changed = true;
        for (int offset = 0; offset < records.length; offset = scanned.end()) {
            int slot = index.slotOf(scanned.at(records, offset).hash(), Log.address(block, offset));
            if (slot == HashIndex.NONE) {
                continue;
            }
            boolean gone = scanned.isRemoval() || scanned.wasWrittenBefore(oldest);
            if (gone || goesCold) {
                hasColdRecords |= !gone;
                if (hasColdRecords) {
                    backend.setRecord(number, scanned.key(), gone ? null : scanned.whole());
                }
                liveBytes -= scanned.liveBytes();
                index.remove(slot);
            } else {
                logBytes += scanned.liveBytes();
                index.move(slot, append(scanned));
            }
        }
    }
}
