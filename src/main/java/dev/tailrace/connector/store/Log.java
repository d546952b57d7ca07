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

    /** The index keeps only the low bits of a block's number, which limits a shard's log to 64 GiB. */
    private static final long NUMBER_MASK = (1L << (HashIndex.ADDRESS_BITS - OFFSET_BITS)) - 1;

    private final int shard;
    private final Backend backend;
    private final BlockCache cache;
    private final PageFile file;
    private long first;
    private long next;

    /** No block before this one is dirty. */
    private long firstDirty;

    /** A ring, by the blocks' numbers. */
    private @Nullable Frame[] frames;

    /** A ring like it. For a block that has a copy in the file, that page above the block's length; else zero. */
    private long[] copies;

    Log(int shard, Backend backend, BlockCache cache, PageFile file, long first, long next) {
        this.file = file;
        this.shard = shard;
        this.backend = backend;
        this.cache = cache;
        this.first = first;
        this.next = next;
        this.firstDirty = next;
        this.frames = new Frame[Integer.highestOneBit((int) (next - first) + 1) * 2];
        this.copies = new long[frames.length];
    }

    static long address(long block, int offset) {
        return block << OFFSET_BITS | offset;
    }

    /** The address of the oldest record. */
    long start() {
        return address(first, 0);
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

    /** A record's first byte, if its block is in memory. */
    int peek(long address) {
        Frame frame = frames[placeOf(address >>> OFFSET_BITS)];
        return frame == null ? 0 : frame.bytes[offsetOf(address)];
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
        dropCopy(last.number);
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
        dropCopy(first);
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
        int place = placeOf(frame.number);
        frames[place] = null;
        if (frame.returned && copies[place] == 0 && frame.length <= BLOCK_BYTES) {
            copies[place] =
                    (long) file.write(page -> page.put(frame.bytes, 0, frame.length)) << Integer.SIZE | frame.length;
        }
    }

    private void dropCopy(long number) {
        if (copies[placeOf(number)] != 0) {
            file.free(pageIn(copies[placeOf(number)]));
            copies[placeOf(number)] = 0;
        }
    }

    private static int pageIn(long copy) {
        return (int) (copy >>> Integer.SIZE);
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
        return frame == null ? load(number) : frame;
    }

    private Frame load(long number) {
        long copy = copies[placeOf(number)];
        Frame frame;
        if (copy == 0) {
            byte[] saved = requireNonNull(backend.block(shard, number), "a block of the state is missing");
            frame = cache.allocate(this, number, saved.length);
            frame.length = saved.length;
            System.arraycopy(saved, 0, frame.bytes, 0, saved.length);
        } else {
            frame = cache.allocate(this, number, BLOCK_BYTES);
            frame.length = (int) copy;
            file.read(pageIn(copy)).get(frame.bytes, 0, frame.length);
        }
        frame.returned = true;
        frames[placeOf(number)] = frame;
        return frame;
    }

    private Frame addBlock(int leastBytes) {
        checkState(blocks() < NUMBER_MASK, "a shard of the state is full");
        if (blocks() == frames.length) {
            growRings();
        }
        Frame frame = cache.allocate(this, next, leastBytes);
        frames[placeOf(next++)] = frame;
        return frame;
    }

    private void growRings() {
        @Nullable Frame[] oldFrames = frames;
        long[] oldCopies = copies;
        frames = new Frame[oldFrames.length * 2];
        copies = new long[frames.length];
        for (long number = first; number < next; number++) {
            int old = (int) number & (oldFrames.length - 1);
            frames[placeOf(number)] = oldFrames[old];
            copies[placeOf(number)] = oldCopies[old];
        }
    }

    private int placeOf(long number) {
        return (int) number & (frames.length - 1);
    }
}
