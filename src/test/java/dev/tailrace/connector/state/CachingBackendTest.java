package dev.tailrace.connector.state;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashBasedTable;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Table;
import dev.tailrace.testbed.RocksDbs;
import java.io.File;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.State;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.state.AbstractKeyedStateBackend;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.apache.flink.runtime.state.memory.MemCheckpointStreamFactory;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.writer.BinaryRowWriter;
import org.apache.flink.table.runtime.typeutils.BinaryRowDataSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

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
        AbstractKeyedStateBackend<BinaryRowData> stored = RocksDbs.open(directory, new BinaryRowDataSerializer(1));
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
}
