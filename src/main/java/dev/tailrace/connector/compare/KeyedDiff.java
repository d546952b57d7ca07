package dev.tailrace.connector.compare;

import java.nio.file.Path;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Compares two sets of rows by key, in bounded memory: what an output holds, and what it should hold. Keys and rows
 * are bytes, in any encoding that the two sides share.
 *
 * <p>First the output's rows are {@linkplain #fold folded}, then each wanted row is {@linkplain #offer offered}, and
 * last the rows that only one side has are {@linkplain #passOnUnmatched passed on}.
 */
public final class KeyedDiff implements AutoCloseable {
    private static final int ROWS_PER_STEP = 1000;

    /** A key that the two sides disagree on. At least one of them has it. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    public record Difference(byte[] key, byte @Nullable [] held, byte @Nullable [] wanted) {}

    private final BiPredicate<byte[], byte[]> agree;
    private final DiskMap held;

    /** They go out last: to a reader, a key that goes may be the same as one that comes. */
    private final DiskMap missing;

    private byte @Nullable [] nextExtra = new byte[0];
    private byte @Nullable [] nextMissing = new byte[0];

    public KeyedDiff(Path directory, BiPredicate<byte[], byte[]> agree) {
        this.agree = agree;
        this.held = new DiskMap(directory);
        this.missing = new DiskMap(directory);
    }

    /** A later row replaces an earlier one of its key, and null removes it. */
    public void fold(byte[] key, byte @Nullable [] row) {
        held.set(key, row);
    }

    /** The difference, if the output has another row under this key. */
    public Optional<Difference> offer(byte[] key, byte[] wanted) {
        byte[] row = held.get(key);
        if (row == null) {
            missing.set(key, wanted);
            return Optional.empty();
        }
        held.set(key, null);
        return agree.test(row, wanted) ? Optional.empty() : Optional.of(new Difference(key, row, wanted));
    }

    /** Hands over some of them, and returns whether there are more. */
    public boolean passOnUnmatched(Consumer<Difference> listener) {
        if (nextExtra != null) {
            nextExtra = held.scan(
                            nextExtra, ROWS_PER_STEP, (key, row) -> listener.accept(new Difference(key, row, null)))
                    .orElse(null);
        } else if (nextMissing != null) {
            nextMissing = missing.scan(
                            nextMissing, ROWS_PER_STEP, (key, row) -> listener.accept(new Difference(key, null, row)))
                    .orElse(null);
        }
        return nextMissing != null;
    }

    @Override
    public void close() {
        held.close();
        missing.close();
    }
}
