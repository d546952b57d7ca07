package dev.tailrace.connector.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.time.Duration;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.table.runtime.util.StateConfigUtil;
import org.jspecify.annotations.Nullable;

/** A store's part of Flink's keyed state: numbered blocks, and single records that the index has no room for. */
final class Backend {
    private final KeyedStateBackend<Integer> state;
    private final ValueStateDescriptor<byte[]> blocks;
    private final ValueStateDescriptor<byte[]> records;

    Backend(KeyedStateBackend<Integer> state, String name, Duration timeToLive) {
        this.state = state;
        this.blocks = new ValueStateDescriptor<>(name, BytePrimitiveArraySerializer.INSTANCE);
        this.records = new ValueStateDescriptor<>(name + "-cold", BytePrimitiveArraySerializer.INSTANCE);
        if (!timeToLive.isZero()) {
            records.enableTimeToLive(StateConfigUtil.createTtlConfig(timeToLive.toMillis()));
        }
    }

    byte @Nullable [] block(int shard, long number) {
        return use(shard, number, LongSerializer.INSTANCE, blocks, ValueState::value);
    }

    /** Null deletes it. */
    void setBlock(int shard, long number, byte @Nullable [] block) {
        use(shard, number, LongSerializer.INSTANCE, blocks, entry -> set(entry, block));
    }

    byte @Nullable [] record(int shard, byte[] key) {
        return use(shard, new String(key, ISO_8859_1), StringSerializer.INSTANCE, records, ValueState::value);
    }

    /** Null deletes it. */
    void setRecord(int shard, byte[] key, byte @Nullable [] record) {
        use(shard, new String(key, ISO_8859_1), StringSerializer.INSTANCE, records, entry -> set(entry, record));
    }

    private static byte @Nullable [] set(ValueState<byte[]> entry, byte @Nullable [] value) throws IOException {
        if (value == null) {
            entry.clear();
        } else {
            entry.update(value);
        }
        return value;
    }

    private interface Access {
        byte @Nullable [] to(ValueState<byte[]> entry) throws IOException;
    }

    private <N> byte @Nullable [] use(
            int shard, N namespace, TypeSerializer<N> serializer, ValueStateDescriptor<byte[]> kind, Access access) {
        try {
            state.setCurrentKey(Shards.flinkKey(shard));
            return access.to(state.getPartitionedState(namespace, serializer, kind));
        } catch (Exception e) {
            throw new IllegalStateException("cannot use the state " + kind.getName(), e);
        }
    }
}
