package dev.tailrace.connector.state;

import static com.google.common.base.Preconditions.checkState;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.RunnableFuture;
import java.util.stream.Stream;
import org.apache.flink.api.common.state.InternalCheckpointListener;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.State;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.state.AbstractKeyedStateBackend;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.runtime.state.CheckpointableKeyedStateBackend;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.runtime.state.KeyGroupedInternalPriorityQueue;
import org.apache.flink.runtime.state.Keyed;
import org.apache.flink.runtime.state.KeyedStateFunction;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.PriorityComparable;
import org.apache.flink.runtime.state.SavepointResources;
import org.apache.flink.runtime.state.SnapshotResult;
import org.apache.flink.runtime.state.StateSnapshotTransformer;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.heap.HeapPriorityQueueElement;

/** Hands out values and maps that spare RocksDB work. State with windows or with an expiry is passed through. */
final class CachingBackend<K> implements CheckpointableKeyedStateBackend<K>, InternalCheckpointListener {
    private final AbstractKeyedStateBackend<K> stock;
    private final Map<String, State> states = new HashMap<>();
    private final List<CachedValue<?>> caches = new ArrayList<>();
    private final CurrentKey<K> key;

    CachingBackend(AbstractKeyedStateBackend<K> stock) {
        this.stock = stock;
        this.key = new CurrentKey<>(stock);
    }

    @Override
    @SuppressWarnings("unchecked") // A descriptor's class tells the class of its state.
    public <N, S extends State> S getPartitionedState(
            N namespace, TypeSerializer<N> serializer, StateDescriptor<S, ?> descriptor) throws Exception {
        S stored = stock.getPartitionedState(namespace, serializer, descriptor);
        if (!(namespace instanceof VoidNamespace)
                || descriptor.getTtlConfig().isEnabled()
                || descriptor.getDefaultValue() != null) {
            return stored;
        }
        return (S) states.computeIfAbsent(descriptor.getName(), name -> switch (descriptor.getType()) {
            case VALUE -> {
                CachedValue<?> cached = new CachedValue<>(
                        (ValueState<Object>) stored,
                        (TypeSerializer<Object>) descriptor.getSerializer(),
                        key,
                        writtenKeys(name));
                caches.add(cached);
                yield cached;
            }
            case MAP -> new FilteredMap<>((MapState<?, ?>) stored, key, writtenKeys(name));
            default -> stored;
        });
    }

    @Override
    public RunnableFuture<SnapshotResult<KeyedStateHandle>> snapshot(
            long checkpointId, long timestamp, CheckpointStreamFactory streams, CheckpointOptions options)
            throws Exception {
        return flushed().snapshot(checkpointId, timestamp, streams, options);
    }

    @Override
    public SavepointResources<K> savepoint() throws Exception {
        return flushed().savepoint();
    }

    @Override
    public <N> Stream<K> getKeys(String state, N namespace) {
        return flushed().getKeys(state, namespace);
    }

    @Override
    public <N> Stream<K> getKeys(List<String> names, N namespace) {
        return flushed().getKeys(names, namespace);
    }

    @Override
    public <N> Stream<Tuple2<K, N>> getKeysAndNamespaces(String state) {
        return flushed().getKeysAndNamespaces(state);
    }

    @Override
    public <N, S extends State, T> void applyToAllKeys(
            N namespace,
            TypeSerializer<N> serializer,
            StateDescriptor<S, T> descriptor,
            KeyedStateFunction<K, S> function)
            throws Exception {
        S state = getPartitionedState(namespace, serializer, descriptor);
        flushed().applyToAllKeys(namespace, serializer, descriptor, (each, stored) -> function.process(each, state));
    }

    @Override
    public <N, S extends State, T> S getOrCreateKeyedState(
            TypeSerializer<N> serializer, StateDescriptor<S, T> descriptor) throws Exception {
        checkState(!states.containsKey(descriptor.getName()), "%s would be used past its cache", descriptor.getName());
        return stock.getOrCreateKeyedState(serializer, descriptor);
    }

    @Override
    @SuppressWarnings("TypeParameterUnusedInFormals")
    public <N, V, E, S extends State, I extends S> I createOrUpdateInternalState(
            TypeSerializer<N> serializer,
            StateDescriptor<S, V> descriptor,
            StateSnapshotTransformer.StateSnapshotTransformFactory<E> transform)
            throws Exception {
        return stock.createOrUpdateInternalState(serializer, descriptor, transform);
    }

    @Override
    public <T extends HeapPriorityQueueElement & PriorityComparable<? super T> & Keyed<?>>
            KeyGroupedInternalPriorityQueue<T> create(String name, TypeSerializer<T> serializer) {
        return stock.create(name, serializer);
    }

    @Override
    public void setCurrentKey(K next) {
        stock.setCurrentKey(next);
    }

    @Override
    public void setCurrentKeyAndKeyGroup(K next, int group) {
        stock.setCurrentKeyAndKeyGroup(next, group);
    }

    @Override
    public K getCurrentKey() {
        return stock.getCurrentKey();
    }

    @Override
    public TypeSerializer<K> getKeySerializer() {
        return stock.getKeySerializer();
    }

    @Override
    public KeyGroupRange getKeyGroupRange() {
        return stock.getKeyGroupRange();
    }

    @Override
    public void registerKeySelectionListener(KeySelectionListener<K> listener) {
        stock.registerKeySelectionListener(listener);
    }

    @Override
    public boolean deregisterKeySelectionListener(KeySelectionListener<K> listener) {
        return stock.deregisterKeySelectionListener(listener);
    }

    @Override
    public boolean isSafeToReuseKVState() {
        return stock.isSafeToReuseKVState();
    }

    @Override
    public String getBackendTypeIdentifier() {
        return stock.getBackendTypeIdentifier();
    }

    @Override
    public void notifyCheckpointComplete(long checkpointId) throws Exception {
        stock.notifyCheckpointComplete(checkpointId);
    }

    @Override
    public void notifyCheckpointAborted(long checkpointId) throws Exception {
        stock.notifyCheckpointAborted(checkpointId);
    }

    @Override
    public void notifyCheckpointSubsumed(long checkpointId) throws Exception {
        stock.notifyCheckpointSubsumed(checkpointId);
    }

    @Override
    public void dispose() {
        stock.dispose();
    }

    @Override
    public void close() throws IOException {
        stock.close();
    }

    private KeyFilter writtenKeys(String state) {
        try (Stream<K> restored = stock.getKeys(state, VoidNamespace.INSTANCE)) {
            return KeyFilter.of(restored.mapToInt(Object::hashCode).iterator());
        }
    }

    private AbstractKeyedStateBackend<K> flushed() {
        caches.forEach(CachedValue::flush);
        return stock;
    }
}
