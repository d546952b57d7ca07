package dev.tailrace.connector.store;

import com.google.common.math.IntMath;
import java.math.RoundingMode;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.function.IntUnaryOperator;
import java.util.function.LongPredicate;

/**
 * Entries of a {@link HashIndex} that were moved to disk, in the order of their hashes and then of their age. They never change,
 * so some are outdated. A Bloom filter spares most lookups of absent keys the read.
 */
final class IndexRun {
    private static final int ENTRIES_PER_PAGE = PageFile.PAGE_BYTES / Long.BYTES;

    private final PageFile file;
    private final long base;
    private final int size;
    private final int[] pages;
    private final int[] firstHashes;
    private final long[] filter;

    /** The entries are sorted, and their addresses count from the base. */
    IndexRun(PageFile file, long[] entries, long base, long filterBytes) {
        this.file = file;
        this.base = base;
        this.size = entries.length;
        this.pages = new int[IntMath.divide(size, ENTRIES_PER_PAGE, RoundingMode.CEILING)];
        this.firstHashes = new int[pages.length];
        this.filter = new long[(int) (filterBytes / Long.BYTES) + 1];
        for (int place = 0; place < pages.length; place++) {
            int first = place * ENTRIES_PER_PAGE;
            int count = countIn(place);
            pages[place] = file.write(page -> page.asLongBuffer().put(entries, first, count));
            firstHashes[place] = HashIndex.hashIn(entries[first]);
        }
        for (long entry : entries) {
            filter[wordOf(HashIndex.hashIn(entry))] |= bitsOf(HashIndex.hashIn(entry));
        }
    }

    int size() {
        return size;
    }

    long bytes() {
        return (long) (filter.length + pages.length) * Long.BYTES;
    }

    /** The newest address under the hash that passes the test, or {@link HashIndex#NONE}. */
    long find(int wholeHash, LongPredicate test) {
        int hash = wholeHash & HashIndex.HASH_MASK;
        long bits = bitsOf(hash);
        if ((filter[wordOf(hash)] & bits) != bits) {
            return HashIndex.NONE;
        }
        for (int place = lastNotAbove(hash, pages.length, page -> firstHashes[page]); place >= 0; place--) {
            for (long address : addressesIn(place, hash)) {
                if (test.test(address)) {
                    return address;
                }
            }
            if (firstHashes[place] < hash) {
                break;
            }
        }
        return HashIndex.NONE;
    }

    /** Gives up its pages. Returns the entries that are not before the new base, counted from that. */
    long[] dissolve(long newBase) {
        long[] entries = new long[size];
        int kept = 0;
        for (int place = 0; place < pages.length; place++) {
            LongBuffer page = file.read(pages[place]).asLongBuffer().limit(countIn(place));
            while (page.hasRemaining()) {
                long entry = page.get();
                if (addressIn(entry) >= newBase) {
                    entries[kept++] = entry + base - newBase;
                }
            }
            file.free(pages[place]);
        }
        return Arrays.copyOf(entries, kept);
    }

    /** The newest first. */
    private long[] addressesIn(int place, int hash) {
        LongBuffer page = file.read(pages[place]).asLongBuffer();
        int last = lastNotAbove(hash, countIn(place), entry -> HashIndex.hashIn(page.get(entry)));
        int count = 0;
        while (count <= last && HashIndex.hashIn(page.get(last - count)) == hash) {
            count++;
        }
        long[] addresses = new long[count];
        Arrays.setAll(addresses, age -> addressIn(page.get(last - age)));
        return addresses;
    }

    private static int lastNotAbove(int hash, int count, IntUnaryOperator sortedHashes) {
        int low = 0;
        for (int high = count; low < high; ) {
            int middle = (low + high) >>> 1;
            if (sortedHashes.applyAsInt(middle) <= hash) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low - 1;
    }

    private int countIn(int place) {
        return Math.min(ENTRIES_PER_PAGE, size - place * ENTRIES_PER_PAGE);
    }

    private long addressIn(long entry) {
        return base + (entry & HashIndex.ADDRESS_MASK);
    }

    private int wordOf(int hash) {
        return (int) (((long) hash * filter.length) >>> HashIndex.HASH_BITS);
    }

    /** Four bits of one word, so that a lookup touches one line of the processor's cache. */
    private static long bitsOf(int hash) {
        long mixed = hash * 0x9E3779B97F4A7C15L;
        return (1L << (mixed >>> 58)) | (1L << (mixed >>> 52)) | (1L << (mixed >>> 46)) | (1L << (mixed >>> 40));
    }
}
