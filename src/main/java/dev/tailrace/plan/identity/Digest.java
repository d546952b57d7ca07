package dev.tailrace.plan.identity;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import java.util.Collection;
import java.util.List;

/** Short names for descriptions. They are stored in checkpoints, so this never changes. */
final class Digest {
    private Digest() {}

    /** A part is a text, a number, an enum constant, or a collection of such. */
    static String of(Object... parts) {
        Hasher hasher = Hashing.sha256().newHasher();
        put(List.of(parts), hasher);
        return hasher.hash().toString().substring(0, 16);
    }

    private static void put(Object part, Hasher hasher) {
        if (part instanceof Collection<?> many) {
            hasher.putInt(-1 - many.size());
            many.forEach(one -> put(one, hasher));
        } else {
            String text = part instanceof Enum<?> constant ? constant.name() : part.toString();
            hasher.putInt(text.length()).putString(text, UTF_8);
        }
    }
}
