package dev.tailrace.connector.store;

import java.util.Arrays;

/**
 * Finds the newest record of a key in a log. It keeps no keys, only some bits of each hash, so a record costs eight bytes
 * and the caller must check every hit. Open addressing with linear probing.
 */
final class HashIndex {
    static final int ADDRESS_BITS = 36;
    static final int NONE = -1;

    private static final long ADDRESS_MASK = (1L << ADDRESS_BITS) - 1;
    private static final int HASH_MASK = (1 << (Long.SIZE - ADDRESS_BITS - 1)) - 1;

    /** Zero if free; else the sign bit, the hash and the address. */
    private long[] slots = new long[16];

    private int size;

    long bytes() {
        return (long) slots.length * Long.BYTES;
    }

    boolean isFull() {
        return size >= slots.length / 4 * 3;
    }

    int firstSlot(int hash) {
        return search(hash, hash & HASH_MASK);
    }

    int nextSlot(int hash, int slot) {
        return search(hash, slot + 1);
    }

    /** {@link #NONE} if a newer record has replaced the one at that address. */
    int slotOf(int hash, long address) {
        int slot = firstSlot(hash);
        while (slot != NONE && address(slot) != address) {
            slot = nextSlot(hash, slot);
        }
        return slot;
    }

    long address(int slot) {
        return slots[slot] & ADDRESS_MASK;
    }

    void move(int slot, long address) {
        slots[slot] = (slots[slot] & ~ADDRESS_MASK) | address;
    }

    void add(int hash, long address) {
        if (isFull()) {
            long[] old = slots;
            slots = new long[old.length * 2];
            Arrays.stream(old).filter(entry -> entry != 0).forEach(this::place);
        }
        place(Long.MIN_VALUE | (long) (hash & HASH_MASK) << ADDRESS_BITS | address);
        size++;
    }

    /** Moves later entries back, so that no search ends early at the gap. */
    void remove(int slot) {
        int mask = slots.length - 1;
        int gap = slot;
        for (int next = (slot + 1) & mask; slots[next] != 0; next = (next + 1) & mask) {
            if (((next - hashIn(slots[next])) & mask) >= ((next - gap) & mask)) {
                slots[gap] = slots[next];
                gap = next;
            }
        }
        slots[gap] = 0;
        size--;
    }

    private int search(int hash, int from) {
        int mask = slots.length - 1;
        for (int slot = from & mask; slots[slot] != 0; slot = (slot + 1) & mask) {
            if (hashIn(slots[slot]) == (hash & HASH_MASK)) {
                return slot;
            }
        }
        return NONE;
    }

    private void place(long entry) {
        int mask = slots.length - 1;
        int slot = hashIn(entry) & mask;
        while (slots[slot] != 0) {
            slot = (slot + 1) & mask;
        }
        slots[slot] = entry;
    }

    private static int hashIn(long entry) {
        return (int) (entry >>> ADDRESS_BITS) & HASH_MASK;
    }
}
