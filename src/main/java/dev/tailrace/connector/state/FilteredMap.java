package dev.tailrace.connector.state;

import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.state.MapState;
import org.jspecify.annotations.Nullable;

/** A map in RocksDB, which is not asked about a key that never had one. */
record FilteredMap<K, V>(MapState<K, V> stored, CurrentKey<?> key, KeyFilter written) implements MapState<K, V> {
    @Override
    public @Nullable V get(K entry) throws Exception {
        return mayExist() ? stored.get(entry) : null;
    }

    @Override
    public boolean contains(K entry) throws Exception {
        return mayExist() && stored.contains(entry);
    }

    @Override
    public boolean isEmpty() throws Exception {
        return !mayExist() || stored.isEmpty();
    }

    @Override
    public Iterable<Map.Entry<K, V>> entries() throws Exception {
        return mayExist() ? stored.entries() : List.of();
    }

    @Override
    public Iterator<Map.Entry<K, V>> iterator() throws Exception {
        return entries().iterator();
    }

    @Override
    public Iterable<K> keys() throws Exception {
        return mayExist() ? stored.keys() : List.of();
    }

    @Override
    public Iterable<V> values() throws Exception {
        return mayExist() ? stored.values() : List.of();
    }

    @Override
    public void put(K entry, V value) throws Exception {
        written.add(key.hash());
        stored.put(entry, value);
    }

    @Override
    public void putAll(Map<K, V> entries) throws Exception {
        written.add(key.hash());
        stored.putAll(entries);
    }

    @Override
    public void remove(K entry) throws Exception {
        stored.remove(entry);
    }

    @Override
    public void clear() {
        stored.clear();
    }

    private boolean mayExist() {
        return written.mayHave(key.hash());
    }
}
