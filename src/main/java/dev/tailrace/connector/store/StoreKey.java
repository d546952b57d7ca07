package dev.tailrace.connector.store;

import com.esotericsoftware.kryo.io.Output;
import com.google.common.hash.Hashing;
import com.google.common.primitives.Bytes;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The key of a record. All records that belong to one key of an operator are in one shard, and so with one task. */
public final class StoreKey {
    private final byte[] bytes;
    private final int hash;
    private final int shard;

    private StoreKey(byte[] bytes, int hash, int shard) {
        this.bytes = bytes;
        this.hash = hash;
        this.shard = shard;
    }

    /** No key of an operator may begin with another, so that the keys below them cannot collide. */
    public static StoreKey of(byte[] bytes) {
        int hash = hash(bytes, 0, bytes.length);
        return new StoreKey(bytes, hash, Shards.of(hash));
    }

    /** Saved state depends on this function, so it never changes. */
    static int hash(byte[] bytes, int offset, int length) {
        return Hashing.murmur3_32_fixed().hashBytes(bytes, offset, length).asInt();
    }

    public StoreKey child(byte[] suffix) {
        byte[] longer = Bytes.concat(bytes, suffix);
        return new StoreKey(longer, hash(longer, 0, longer.length), shard);
    }

    public StoreKey child(long number) {
        Output suffix = new Output(Output.varLongLength(number, true));
        suffix.writeVarLong(number, true);
        return child(suffix.getBuffer());
    }

    public byte[] bytes() {
        return bytes;
    }

    int shard() {
        return shard;
    }

    @Override
    public int hashCode() {
        return hash;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof StoreKey key && hash == key.hash && Arrays.equals(bytes, key.bytes);
    }
}
