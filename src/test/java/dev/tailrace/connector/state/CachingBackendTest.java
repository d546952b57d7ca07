package dev.tailrace.connector.state;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashBasedTable;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Table;
import java.io.File;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.State;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.core.fs.CloseableRegistry;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.state.AbstractKeyedStateBackend;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.LocalRecoveryConfig;
import org.apache.flink.runtime.state.UncompressedStreamCompressionDecorator;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.apache.flink.runtime.state.memory.MemCheckpointStreamFactory;
import org.apache.flink.runtime.state.metrics.LatencyTrackingStateConfig;
import org.apache.flink.runtime.state.metrics.SizeTrackingStateConfig;
import org.apache.flink.runtime.state.ttl.TtlTimeProvider;
import org.apache.flink.state.rocksdb.EmbeddedRocksDBStateBackend.PriorityQueueStateType;
import org.apache.flink.state.rocksdb.RocksDBKeyedStateBackendBuilder;
import org.apache.flink.state.rocksdb.RocksDBPriorityQueueConfig;
import org.apache.flink.state.rocksdb.RocksDBResourceContainer;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.writer.BinaryRowWriter;
import org.apache.flink.table.runtime.typeutils.BinaryRowDataSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.rocksdb.RocksDB;

/** Holds the cache and the filter to a plain map, with more keys than the cache has slots. */
final class CachingBackendTest {
    private static final int KEYS = 30_000;
    private static final ValueStateDescriptor<String> VALUE =
            new ValueStateDescriptor<>("value", StringSerializer.INSTANCE);
    private static final MapStateDescriptor<String, String> MAP =
            new MapStateDescriptor<>("map", StringSerializer.INSTANCE, StringSerializer.INSTANCE);

    @TempDir
    File directory;

    private final long seed = Long.getLong("seed", System.nanoTime());
    private final Random random = new Random(seed);
    private final Map<Integer, String> values = new HashMap<>();
    private final Table<Integer, String, String> maps = HashBasedTable.create();

    @Test
    void answersAsTheStoredStateWouldAndLeavesNothingOutOfACheckpoint() throws Exception {
        AbstractKeyedStateBackend<BinaryRowData> stored = rocksDb();
        for (int job = 0; job < 3; job++) {
            CachingBackend<BinaryRowData> cached = new CachingBackend<>(stored);
            for (int step = 0; step < 100_000; step++) {
                int key = random.nextInt(random.nextBoolean() ? 20 : KEYS);
                cached.setCurrentKey(row(key));
                assertHolds(cached, key);
                change(cached, key);
            }
            cached.snapshot(
                            job,
                            0,
                            new MemCheckpointStreamFactory(1 << 28),
                            CheckpointOptions.forCheckpointWithDefaultLocation())
                    .run();
            for (int key = 0; key < KEYS; key++) {
                stored.setCurrentKey(row(key));
                assertHolds(stored, key);
            }
        }
        stored.dispose();
    }

    @Test
    void theFilterOfAStateTooLargeToListHidesNoKey() {
        KeyFilter filter = KeyFilter.of(IntStream.range(0, 1_000_000).iterator());
        assertThat(random.ints(1000)).allMatch(filter::mayHave);
    }

    private void change(KeyedStateBackend<?> backend, int key) throws Exception {
        String entry = String.valueOf(random.nextInt(3));
        String text = String.valueOf(random.nextInt(10)).repeat(random.nextInt(50) == 0 ? 2000 : 5);
        switch (random.nextInt(6)) {
            case 0 -> {
                state(backend, VALUE).clear();
                values.remove(key);
            }
            case 1 -> {
                state(backend, MAP).remove(entry);
                maps.remove(key, entry);
            }
            case 2 -> {
                state(backend, MAP).put(entry, text);
                maps.put(key, entry, text);
            }
            default -> {
                state(backend, VALUE).update(text);
                values.put(key, text);
            }
        }
    }

    private void assertHolds(KeyedStateBackend<?> backend, int key) throws Exception {
        assertThat(state(backend, VALUE).value()).as("-Dseed=%d", seed).isEqualTo(values.get(key));
        assertThat(ImmutableMap.copyOf(state(backend, MAP).entries()))
                .as("-Dseed=%d", seed)
                .isEqualTo(maps.row(key));
    }

    private static <S extends State> S state(KeyedStateBackend<?> backend, StateDescriptor<S, ?> descriptor)
            throws Exception {
        return backend.getPartitionedState(VoidNamespace.INSTANCE, VoidNamespaceSerializer.INSTANCE, descriptor);
    }

    private static BinaryRowData row(int key) {
        BinaryRowData row = new BinaryRowData(1);
        BinaryRowWriter writer = new BinaryRowWriter(row);
        writer.writeString(0, StringData.fromString(key + "x".repeat(key % 20)));
        writer.complete();
        return row;
    }

    private AbstractKeyedStateBackend<BinaryRowData> rocksDb() throws Exception {
        RocksDB.loadLibrary();
        KeyGroupRange groups = KeyGroupRange.of(0, 127);
        RocksDBResourceContainer options = new RocksDBResourceContainer();
        return new RocksDBKeyedStateBackendBuilder<>(
                        "test",
                        CachingBackendTest.class.getClassLoader(),
                        directory,
                        options,
                        state -> options.getColumnOptions(),
                        null,
                        new BinaryRowDataSerializer(1),
                        groups.getNumberOfKeyGroups(),
                        groups,
                        new ExecutionConfig(),
                        LocalRecoveryConfig.BACKUP_AND_RECOVERY_DISABLED,
                        RocksDBPriorityQueueConfig.buildWithPriorityQueueType(PriorityQueueStateType.ROCKSDB),
                        TtlTimeProvider.DEFAULT,
                        LatencyTrackingStateConfig.disabled(),
                        SizeTrackingStateConfig.disabled(),
                        new UnregisteredMetricsGroup(),
                        (name, value) -> {},
                        List.of(),
                        UncompressedStreamCompressionDecorator.INSTANCE,
                        new CloseableRegistry())
                .build();
    }
}
