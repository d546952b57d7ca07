package dev.tailrace.connector.store;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import dev.tailrace.connector.store.BlockCache.Frame;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One shard's records, in the order of their writing, as numbered blocks. A block reaches the backend at a checkpoint, or when
 * the cache has no room for it. So the backend handles one entry for dozens of records, and none for those that die young.
 */
final class Log {
    private static final int OFFSET_BITS = 12;

    /** A larger record has a block to itself. */
    static final int BLOCK_BYTES = 1 << OFFSET_BITS;

    /** An address has only the low bits of its block's number, which limits a shard's log to 64 GiB. */
    private static final long NUMBER_MASK = (1L << (HashIndex.ADDRESS_BITS - OFFSET_BITS)) - 1;

    private final int shard;
    private final Backend backend;
    private final BlockCache cache;
    private long first;
    private long next;

    /** No block before this one is dirty. */
    private long firstDirty;

    /** A ring, by the blocks' numbers. */
    private @Nullable Frame[] frames;

    Log(int shard, Backend backend, BlockCache cache, long first, long next) {
        this.shard = shard;
        this.backend = backend;
        this.cache = cache;
        this.first = first;
        this.next = next;
        this.firstDirty = next;
        this.frames = new Frame[Integer.highestOneBit((int) (next - first) + 1) * 2];
    }

    static long address(long block, int offset) {
        return (block & NUMBER_MASK) << OFFSET_BITS | offset;
    }

    long first() {
        return first;
    }

    long next() {
        return next;
    }

    long blocks() {
        return next - first;
    }

    LogRecord read(long address, LogRecord into) {
        Frame frame = frameOf(address);
        frame.read = true;
        return into.at(frame.bytes, offsetOf(address));
    }

    byte[] copyOf(long block) {
        Frame frame = frame(block);
        return Arrays.copyOf(frame.bytes, frame.length);
    }

    /** Returns the record's address. */
    long append(LogRecord record) {
        int length = record.length();
        Frame last = first == next ? null : frame(next - 1);
        if (last == null || last.length + length > BLOCK_BYTES) {
            last = addBlock(length);
        }
        long address = address(last.number, last.length);
        System.arraycopy(record.block(), record.start(), last.bytes, last.length, length);
        last.length += length;
        last.dirty = true;
        last.read = true;
        firstDirty = Math.min(firstDirty, last.number);
        return address;
    }

    /** Only where that causes no further write to the backend. The record there must be as long. */
    boolean overwrite(long address, LogRecord record) {
        Frame frame = frameOf(address);
        if (frame.dirty) {
            System.arraycopy(record.block(), record.start(), frame.bytes, offsetOf(address), record.length());
        }
        return frame.dirty;
    }

    void deleteFirst() {
        Frame frame = frames[placeOf(first)];
        if (frame != null) {
            frames[placeOf(first)] = null;
            cache.release(frame);
        }
        backend.setBlock(shard, first++, null);
    }

    void save() {
        for (long number = Math.max(first, firstDirty); number < next; number++) {
            Frame frame = frames[placeOf(number)];
            if (frame != null) {
                save(frame);
            }
        }
        firstDirty = next;
    }

    void evict(Frame frame) {
        save(frame);
        frames[placeOf(frame.number)] = null;
    }

    private void save(Frame frame) {
        if (frame.dirty) {
            backend.setBlock(shard, frame.number, Arrays.copyOf(frame.bytes, frame.length));
            frame.dirty = false;
        }
    }

    private static int offsetOf(long address) {
        return (int) address & (BLOCK_BYTES - 1);
    }

    private Frame frameOf(long address) {
        return frame(first + (((address >>> OFFSET_BITS) - first) & NUMBER_MASK));
    }

    private Frame frame(long number) {
        Frame frame = frames[placeOf(number)];
        if (frame == null) {
            byte[] saved = requireNonNull(backend.block(shard, number), "a block of the state is missing");
            frame = cache.allocate(this, number, saved.length);
            System.arraycopy(saved, 0, frame.bytes, 0, saved.length);
            frame.length = saved.length;
            frames[placeOf(number)] = frame;
        }
        return frame;
    }

    private Frame addBlock(int leastBytes) {
        checkState(blocks() < NUMBER_MASK, "a shard of the state is full");
        if (blocks() == frames.length) {
            @Nullable Frame[] old = frames;
            frames = new Frame[old.length * 2];
            for (Frame frame : old) {
                if (frame != null) {
                    frames[placeOf(frame.number)] = frame;
                }
            }
        }
        Frame frame = cache.allocate(this, next, leastBytes);
        frames[placeOf(next++)] = frame;
        return frame;
    }

    private int placeOf(long number) {
        return (int) number & (frames.length - 1);
    }
}
