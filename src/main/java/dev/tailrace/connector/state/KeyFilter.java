package dev.tailrace.connector.state;

import java.util.PrimitiveIterator;

/**
 * A Bloom filter of the keys that a state has ever had. Most of what a join or a new row asks for is not there, and that
 * is RocksDB's slowest answer. Its size is fixed, so past some millions of keys it only helps less.
 */
final class KeyFilter {
    private static final int WORDS = 1 << 18;

    /** A restart must be quick, so a larger state goes without the filter. */
    private static final int MOST_RESTORED_KEYS = 200_000;

    private final long[] words;

    private KeyFilter(long[] words) {
        this.words = words;
    }

    static KeyFilter of(PrimitiveIterator.OfInt restoredHashes) {
        KeyFilter filter = new KeyFilter(new long[WORDS]);
        for (int count = 0; count < MOST_RESTORED_KEYS && restoredHashes.hasNext(); count++) {
            filter.add(restoredHashes.nextInt());
        }
        return restoredHashes.hasNext() ? new KeyFilter(new long[] {-1}) : filter;
    }

    void add(int hash) {
        words[hash & (words.length - 1)] |= bits(hash);
    }

    boolean mayHave(int hash) {
        return (~words[hash & (words.length - 1)] & bits(hash)) == 0;
    }

    /** All in one word, so that an answer costs one cache miss. */
    private static long bits(int hash) {
        return (1L << (hash >>> 26)) | (1L << (hash >>> 20));
    }
}
