package dev.tailrace.connector.compare;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.primitives.Bytes;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The differences that were found beside a running job. An output is read before its source, so a row that changed in
 * between differs for no fault. It is cleared when the output, read on past that moment, shows the wanted row.
 */
public final class Suspects implements AutoCloseable {
    private static final byte HELD = 1;

    private final BiPredicate<byte[], byte[]> agree;

    /** Whether the output held the key, and behind that the wanted row. */
    private final DiskMap byKey;

    public Suspects(Path directory, BiPredicate<byte[], byte[]> agree) {
        this.agree = agree;
        this.byKey = new DiskMap(directory);
    }

    public void add(KeyedDiff.Difference difference) {
        byKey.set(
                difference.key(),
                Bytes.concat(
                        new byte[] {difference.held() == null ? 0 : HELD},
                        requireNonNullElse(difference.wanted(), new byte[0])));
    }

    /** Takes a later state of one of the output's rows. Null is a row that is gone. */
    public void clearIfNow(byte[] key, byte @Nullable [] row) {
        byte[] suspect = byKey.get(key);
        if (suspect == null) {
            return;
        }
        byte[] wanted = wantedIn(suspect);
        if (row == null ? wanted == null : wanted != null && agree.test(row, wanted)) {
            byKey.set(key, null);
        }
    }

    public Comparison remaining() {
        AtomicReference<Comparison> found = new AtomicReference<>(Comparison.SAME);
        byKey.scan(
                new byte[0],
                Long.MAX_VALUE,
                (key, suspect) ->
                        found.updateAndGet(sum -> sum.plus(key, suspect[0] == HELD, wantedIn(suspect) != null)));
        return requireNonNull(found.get());
    }

    @Override
    public void close() {
        byKey.close();
    }

    private static byte @Nullable [] wantedIn(byte[] suspect) {
        return suspect.length == 1 ? null : Arrays.copyOfRange(suspect, 1, suspect.length);
    }
}
