package dev.tailrace.connector.store;

import java.util.Arrays;

/**
 * The addresses of records, by their keys. It keeps no keys, only some bits of each hash, so a record costs eight bytes
 * and the caller must check every hit. Open addressing with linear probing.
 */
final class HashIndex {
    static final int ADDRESS_BITS = 36;
    static final int NONE = -1;

    static final long ADDRESS_MASK = (1L << ADDRESS_BITS) - 1;

    /** Those that have not chosen the shard. */
    static final int HASH_BITS = Integer.SIZE - Shards.BITS;

    static final int HASH_MASK = (1 << HASH_BITS) - 1;

    /** Zero if free; else the sign bit, the hash and the low bits of the address. */
    private long[] slots = new long[16];

    private int size;

    long bytes() {
        return (long) slots.length * Long.BYTES;
    }

    boolean isFull() {
        return size >= slots.length / 4 * 3;
    }

    /** The entry at which a search begins. */
    long home(int hash) {
        return slots[hash & HASH_MASK & (slots.length - 1)];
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
        while (slot != NONE && address(slot) != (address & ADDRESS_MASK)) {
            slot = nextSlot(hash, slot);
        }
        return slot;
    }

    long address(int slot) {
        return slots[slot] & ADDRESS_MASK;
    }

    void move(int slot, long address) {
        slots[slot] = (slots[slot] & ~ADDRESS_MASK) | (address & ADDRESS_MASK);
    }

    /** Returns its slot. The table must not be full. */
    int add(int hash, long address) {
        size++;
        return place(Long.MIN_VALUE | (long) (hash & HASH_MASK) << ADDRESS_BITS | (address & ADDRESS_MASK));
    }

    void grow() {
        long[] old = slots;
        slots = new long[old.length * 2];
        for (long entry : old) {
            if (entry != 0) {
                place(entry);
            }
        }
    }

    /** Each is a hash, and below that an address counted from the base. */
    long[] entries(long base) {
        return Arrays.stream(slots)
                .filter(entry -> entry != 0)
                .map(entry -> (long) hashIn(entry) << ADDRESS_BITS | ((entry - base) & ADDRESS_MASK))
                .toArray();
    }

    void clear(long mostBytes) {
        int length = Integer.highestOneBit((int) (mostBytes / Long.BYTES));
        slots = length == slots.length ? slots : new long[length];
        Arrays.fill(slots, 0);
        size = 0;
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

    private int place(long entry) {
        int mask = slots.length - 1;
        int slot = hashIn(entry) & mask;
        while (slots[slot] != 0) {
            slot = (slot + 1) & mask;
        }
        slots[slot] = entry;
        return slot;
    }

    static int hashIn(long entry) {
        return (int) (entry >>> ADDRESS_BITS) & HASH_MASK;
    }
}
