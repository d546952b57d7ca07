package dev.tailrace.connector.operator;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.tailrace.connector.store.Shards;
import dev.tailrace.connector.store.StoreKey;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.runtime.state.internal.InternalListState;
import org.apache.flink.runtime.state.internal.InternalMapState;
import org.apache.flink.table.runtime.dataview.StateDataView;
import org.apache.flink.table.runtime.dataview.StateDataViewStore;
import org.apache.flink.table.runtime.dataview.StateListView;
import org.apache.flink.table.runtime.dataview.StateMapView;
import org.apache.flink.table.runtime.util.StateConfigUtil;

/** The maps and lists in the accumulators of aggregate functions. They are Flink's own state, with a namespace for each group. */
final class DataViews implements StateDataViewStore {
    private final Operation.Context context;
    private final String prefix;
    private final Duration timeToLive;
    private final List<StateDataView<String>> views = new ArrayList<>();

    DataViews(Operation.Context context, String prefix, Duration timeToLive) {
        this.context = context;
        this.prefix = prefix;
        this.timeToLive = timeToLive;
    }

    /** Before every use, since a store may have changed the backend's key. */
    void select(Supplier<StoreKey> group) {
        if (!views.isEmpty()) {
            StoreKey key = group.get();
            String namespace = new String(key.bytes(), ISO_8859_1);
            context.backend().setCurrentKey(Shards.flinkKey(key));
            views.forEach(view -> view.setCurrentNamespace(namespace));
        }
    }

    @Override
    public <N, K, V> StateMapView<N, K, V> getStateMapView(
            String name, boolean allowsNullKey, TypeSerializer<K> keys, TypeSerializer<V> values) throws Exception {
        InternalMapState<?, N, K, V> map = state(new MapStateDescriptor<>(prefix + name, keys, values));
        return added(
                allowsNullKey
                        ? new StateMapView.NamespacedStateMapViewWithKeysNullable<>(
                                map, state(new ValueStateDescriptor<>(prefix + name + "-null", values)))
                        : new StateMapView.NamespacedStateMapViewWithKeysNotNull<>(map));
    }

    @Override
    public <N, E> StateListView<N, E> getStateListView(String name, TypeSerializer<E> elements) throws Exception {
        InternalListState<?, N, E> list = state(new ListStateDescriptor<>(prefix + name, elements));
        return added(new StateListView.NamespacedStateListView<>(list));
    }

    @Override
    public RuntimeContext getRuntimeContext() {
        return context.runtime();
    }

    @SuppressWarnings("unchecked") // The generated code never names the namespace's type.
    private <V extends StateDataView<?>> V added(V view) {
        views.add((StateDataView<String>) view);
        return view;
    }

    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // Every backend's states are the internal kinds.
    private <I> I state(StateDescriptor<?, ?> descriptor) throws Exception {
        if (!timeToLive.isZero()) {
            descriptor.enableTimeToLive(StateConfigUtil.createTtlConfig(timeToLive.toMillis()));
        }
        return (I) context.backend().getOrCreateKeyedState(StringSerializer.INSTANCE, descriptor);
    }
}
