package dev.tailrace.connector.state;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.binary.BinarySegmentUtils;
import org.jspecify.annotations.Nullable;

/**
 * A value in RocksDB, behind a cache that writes back when a slot is needed and before every checkpoint. It holds bytes,
 * as RocksDB does, so operators may change or reuse what they are given.
 */
final class CachedValue<V> implements ValueState<V> {
    private static final int SLOTS = 1 << 13;
    private static final int LARGEST_CACHED = 1024;

    /** Its arrays are used again by the next key of the same size, or the collector would copy the whole cache every time. */
    private static final class Slot {
        final BinaryRowData key;
        byte[] keyBytes = {};
        int hash;
        int group;
        byte @Nullable [] value;
        boolean dirty;

        Slot(int keyFields) {
            key = new BinaryRowData(keyFields);
        }

        void takeKey(CurrentKey<?> current, int currentHash) {
            BinaryRowData row = current.row();
            if (keyBytes.length != row.getSizeInBytes()) {
                keyBytes = new byte[row.getSizeInBytes()];
                key.pointTo(MemorySegmentFactory.wrap(keyBytes), 0, keyBytes.length);
            }
            BinarySegmentUtils.copyToBytes(row.getSegments(), row.getOffset(), keyBytes, 0, keyBytes.length);
            hash = currentHash;
            group = current.group();
        }
    }

    private final ValueState<V> stored;
    private final TypeSerializer<V> serializer;
    private final CurrentKey<?> key;
    private final KeyFilter written;
    private final @Nullable Slot[] slots = new Slot[SLOTS];
    private final DataOutputSerializer out = new DataOutputSerializer(128);
    private final DataInputDeserializer in = new DataInputDeserializer();

    CachedValue(ValueState<V> stored, TypeSerializer<V> serializer, CurrentKey<?> key, KeyFilter written) {
        this.stored = stored;
        this.serializer = serializer;
        this.key = key;
        this.written = written;
    }

    @Override
    public @Nullable V value() throws IOException {
        int hash = key.hash();
        Slot slot = slots[hash & (SLOTS - 1)];
        if (slot != null && isCurrent(slot, hash)) {
            return decode(slot.value);
        }
        return written.mayHave(hash) ? stored.value() : null;
    }

    @Override
    public void update(@Nullable V value) throws IOException {
        int hash = key.hash();
        int index = hash & (SLOTS - 1);
        written.add(hash);
        Slot slot = slots[index];
        if (slot == null || !isCurrent(slot, hash)) {
            writeBack(slot);
            slot = slot == null ? new Slot(key.row().getArity()) : slot;
            slot.takeKey(key, hash);
        }
        slot.value = value == null ? null : encode(value, slot.value);
        slot.dirty = true;
        boolean large = slot.key.getSizeInBytes() + (slot.value == null ? 0 : slot.value.length) > LARGEST_CACHED;
        if (large) {
            stored.update(value);
        }
        slots[index] = large ? null : slot;
    }

    @Override
    public void clear() {
        try {
            update(null);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void flush() {
        try {
            for (Slot slot : slots) {
                writeBack(slot);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private boolean isCurrent(Slot slot, int hash) {
        return slot.hash == hash && slot.key.equals(key.row());
    }

    private void writeBack(@Nullable Slot slot) throws IOException {
        if (slot != null && slot.dirty) {
            key.as(slot.key, slot.group, () -> stored.update(decode(slot.value)));
            slot.dirty = false;
        }
    }

    private byte[] encode(V value, byte @Nullable [] reusable) throws IOException {
        out.clear();
        serializer.serialize(value, out);
        if (reusable == null || reusable.length != out.length()) {
            return out.getCopyOfBuffer();
        }
        System.arraycopy(out.getSharedBuffer(), 0, reusable, 0, reusable.length);
        return reusable;
    }

    private @Nullable V decode(byte @Nullable [] bytes) throws IOException {
        if (bytes == null) {
            return null;
        }
        in.setBuffer(bytes);
        return serializer.deserialize(in);
    }
}
