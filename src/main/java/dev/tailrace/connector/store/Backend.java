package dev.tailrace.connector.store;

import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.AbstractKeyedStateBackend;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.jspecify.annotations.Nullable;

/** A store's part of Flink's keyed state: the numbered blocks of each shard. */
final class Backend {
    private final KeyedStateBackend<Integer> state;
    private final ValueStateDescriptor<byte[]> blocks;

    Backend(KeyedStateBackend<Integer> state, String name) {
        this.state = state;
        this.blocks = new ValueStateDescriptor<>(name, BytePrimitiveArraySerializer.INSTANCE);
    }

    /** Whether the shard is this task's. */
    boolean holds(int shard) {
        AbstractKeyedStateBackend<Integer> groups = (AbstractKeyedStateBackend<Integer>) state;
        return groups.getKeyGroupRange()
                .contains(KeyGroupRangeAssignment.assignToKeyGroup(
                        Shards.flinkKey(shard), groups.getNumberOfKeyGroups()));
    }

    byte @Nullable [] block(int shard, long number) {
        try {
            return entry(shard, number).value();
        } catch (Exception e) {
            throw new IllegalStateException("cannot read the state " + blocks.getName(), e);
        }
    }

    /** Null deletes it. */
    void setBlock(int shard, long number, byte @Nullable [] block) {
        try {
            entry(shard, number).update(block);
        } catch (Exception e) {
            throw new IllegalStateException("cannot write the state " + blocks.getName(), e);
        }
    }

    private ValueState<byte[]> entry(int shard, long number) throws Exception {
        state.setCurrentKey(Shards.flinkKey(shard));
        return state.getPartitionedState(number, LongSerializer.INSTANCE, blocks);
    }
}
