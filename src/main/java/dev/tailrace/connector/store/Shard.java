package dev.tailrace.connector.store;

import com.google.common.primitives.Bytes;
import com.google.common.primitives.Longs;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.BitSet;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * A map from keys to values, kept as a {@link Log} and an {@link Index}. Once half of the log is outdated, the live records of its
 * oldest block are written again at its end.
 */
final class Shard {
    /** The backend's block that says which others there are. */
    private static final long HEADER = 0;

    private final int number;
    private final Backend backend;
    private final Log log;
    private final Index index;
    private final LogRecord found = new LogRecord();
    private final LogRecord scanned = new LogRecord();
    private long logBytes;
    private long liveBytes;
    private boolean changed;

    /** Reads the whole log, to make the index. */
    Shard(int number, Backend backend, BlockCache cache, PageFile file, MemoryBudget.Account memory) {
        this.number = number;
        this.backend = backend;
        byte[] saved = backend.block(number, HEADER);
        LongBuffer ends = saved == null
                ? LongBuffer.wrap(new long[] {HEADER + 1, HEADER + 1})
                : ByteBuffer.wrap(saved).asLongBuffer();
        this.log = new Log(number, backend, cache, file, ends.get(0), ends.get(1));
        this.index = new Index(log, file, memory);
        for (long block = log.first(); block < log.next(); block++) {
            byte[] records = log.copyOf(block);
            for (int offset = 0; offset < records.length; offset = scanned.end()) {
                int hash = scanned.at(records, offset).hash();
                note(index.find(hash, scanned.key(), found), hash, Log.address(block, offset), scanned);
            }
        }
    }

    static void discard(int number, Backend backend) {
        byte[] saved = backend.block(number, HEADER);
        if (saved != null) {
            LongBuffer ends = ByteBuffer.wrap(saved).asLongBuffer();
            LongStream.range(ends.get(0), ends.get(1)).forEach(block -> backend.setBlock(number, block, null));
            backend.setBlock(number, HEADER, null);
        }
    }

    Index index() {
        return index;
    }

    /** A record from before the oldest time counts as removed. */
    byte @Nullable [] get(StoreKey key, long oldest) {
        return valueIn(index.find(key.hashCode(), key.bytes(), found), oldest);
    }

    void write(StoreKey key, LogRecord record, long oldest) {
        write(index.find(key.hashCode(), key.bytes(), found), key, record, oldest);
    }

    /** Returns the value that it replaces. */
    byte @Nullable [] replace(StoreKey key, LogRecord record, long oldest) {
        int slot = index.find(key.hashCode(), key.bytes(), found);
        byte[] before = valueIn(slot, oldest);
        write(slot, key, record, oldest);
        return before;
    }

    void dropExpired(long oldest) {
        for (long end = log.next(); log.first() < end && hasExpired(log.copyOf(log.first()), oldest); ) {
            clearFirstBlock(oldest);
        }
    }

    void save() {
        if (changed) {
            log.save();
            backend.setBlock(
                    number, HEADER, Bytes.concat(Longs.toByteArray(log.first()), Longs.toByteArray(log.next())));
            changed = false;
        }
    }

    /** Here and below, the slot is what the index has just given, with its record in {@link #found}. */
    private byte @Nullable [] valueIn(int slot, long oldest) {
        return slot == HashIndex.NONE || found.isRemoval() || found.wasWrittenBefore(oldest) ? null : found.value();
    }

    private void write(int slot, StoreKey key, LogRecord record, long oldest) {
        if (slot == HashIndex.NONE ? record.isRemoval() : found.equalsInEveryByte(record)) {
            return;
        }
        boolean fits = slot != HashIndex.NONE && !record.isRemoval() && found.liveBytes() == record.length();
        if (fits && log.overwrite(index.address(slot), record)) {
            return;
        }
        note(slot, key.hashCode(), append(record), record);
        while (logBytes > 2 * (liveBytes + Log.BLOCK_BYTES)) {
            clearFirstBlock(oldest);
        }
    }

    private void note(int slot, int hash, long address, LogRecord record) {
        logBytes += record.length();
        liveBytes += record.liveBytes();
        if (slot == HashIndex.NONE) {
            index.add(hash, address);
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

    private void clearFirstBlock(long oldest) {
        byte[] records = log.copyOf(log.first());
        BitSet staying = new BitSet();
        for (int offset = 0; offset < records.length; offset = scanned.end()) {
            if (index.remove(scanned.at(records, offset), log.start() + offset)) {
                liveBytes -= scanned.liveBytes();
                staying.set(offset, !scanned.isRemoval() && !scanned.wasWrittenBefore(oldest));
            }
        }
        log.deleteFirst();
        logBytes -= records.length;
        changed = true;
        staying.stream()
                .forEach(offset ->
                        note(HashIndex.NONE, scanned.at(records, offset).hash(), append(scanned), scanned));
    }
}
