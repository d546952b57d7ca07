package dev.tailrace.connector.store;

import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The blocks that a store has in memory. The one that has waited longest goes first, unless it has been read meanwhile. */
final class BlockCache {
    private final MemoryBudget.Account memory;
    private final Set<Frame> queue = new LinkedHashSet<>();

    /** Blocks live long enough to be costly garbage, so the memory of the last one to go serves the next. */
    private byte @Nullable [] spare;

    /** A block in memory. */
    static final class Frame {
        final Log log;
        final long number;
        final byte[] bytes;
        int length;

        /** Whether the backend lacks some of it. */
        boolean dirty;

        boolean read;

        /** Whether it has been wanted again after it left the memory. Most blocks never are. */
        boolean returned;

        private Frame(Log log, long number, byte[] bytes) {
            this.log = log;
            this.number = number;
            this.bytes = bytes;
        }
    }

    BlockCache(MemoryBudget.Account memory) {
        this.memory = memory;
    }

    /** An empty frame, for which any other may have been evicted and overwritten. */
    Frame allocate(Log log, long number, int leastBytes) {
        trim();
        byte[] bytes = spare;
        if (bytes == null || leastBytes > Log.BLOCK_BYTES) {
            bytes = new byte[Math.max(leastBytes, Log.BLOCK_BYTES)];
        } else {
            spare = null;
        }
        Frame frame = new Frame(log, number, bytes);
        queue.add(frame);
        memory.add(bytes.length);
        return frame;
    }

    void release(Frame frame) {
        queue.remove(frame);
        memory.add(-frame.bytes.length);
        if (frame.bytes.length == Log.BLOCK_BYTES) {
            spare = frame.bytes;
        }
    }

    void trim() {
        while (memory.isOverdrawn() && !queue.isEmpty()) {
            Frame oldest = queue.iterator().next();
            if (oldest.read) {
                oldest.read = false;
                queue.remove(oldest);
                queue.add(oldest);
            } else {
                oldest.log.evict(oldest);
                release(oldest);
            }
        }
    }
}
