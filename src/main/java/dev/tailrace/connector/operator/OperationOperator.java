package dev.tailrace.connector.operator;

import static java.util.Objects.requireNonNull;

import dev.tailrace.connector.io.TemporaryFiles;
import dev.tailrace.connector.store.MemoryBudget;
import dev.tailrace.connector.store.Shards;
import dev.tailrace.connector.store.Store;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.metrics.Counter;
import org.apache.flink.runtime.memory.SharedResources;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Runs an {@link Operation} as a Flink operator. */
public abstract class OperationOperator extends AbstractStreamOperator<RowData> {
    private static final long serialVersionUID = 1L;

    public static final ConfigOption<MemorySize> MEMORY =
            ConfigOptions.key("tailrace.state.memory").memoryType().defaultValue(MemorySize.ofMebiBytes(192));

    public static final String EXPIRED_METRIC = "expiredChanges";

    private final Operation operation;
    private final long memoryBytes;
    private transient @Nullable Running running;
    private transient Operation.@Nullable Evaluator evaluator;

    private OperationOperator(Operation operation, MemorySize memory) {
        this.operation = operation;
        this.memoryBytes = memory.getBytes();
    }

    public static final class OneInput extends OperationOperator implements OneInputStreamOperator<RowData, RowData> {
        private static final long serialVersionUID = 1L;

        public OneInput(Operation operation, MemorySize memory) {
            super(operation, memory);
        }

        @Override
        public void processElement(StreamRecord<RowData> element) throws Exception {
            accept(0, element);
        }
    }

    public static final class TwoInputs extends OperationOperator
            implements TwoInputStreamOperator<RowData, RowData, RowData> {
        private static final long serialVersionUID = 1L;

        public TwoInputs(Operation operation, MemorySize memory) {
            super(operation, memory);
        }

        @Override
        public void processElement1(StreamRecord<RowData> element) throws Exception {
            accept(0, element);
        }

        @Override
        public void processElement2(StreamRecord<RowData> element) throws Exception {
            accept(1, element);
        }
    }

    /** Sends a row to the task that has the state of its key. */
    public static final class ByKey implements KeySelector<RowData, Integer> {
        private static final long serialVersionUID = 1L;

        private final RowType type;
        private final List<Integer> key;
        private transient @Nullable RowCodec keys;

        public ByKey(RowType type, List<Integer> key) {
            this.type = type;
            this.key = key;
        }

        @Override
        public Integer getKey(RowData row) {
            keys = keys == null ? RowCodec.ofKey(type, key) : keys;
            return Shards.flinkKey(keys.key(row));
        }
    }

    @Override
    public void open() throws Exception {
        // The rest of the heap is for the batches, the connectors and the collector's own needs.
        long bytes = Math.min(memoryBytes, Runtime.getRuntime().maxMemory() / 3);
        running = new Running(sharedResources()
                .getOrAllocateSharedResource(budgetName(), this, MemoryBudget::new, bytes)
                .resourceHandle());
        evaluator = operation.open(running);
    }

    final void accept(int input, StreamRecord<RowData> element) throws Exception {
        StreamRecord<RowData> record = requireNonNull(running).record;
        if (element.hasTimestamp()) {
            record.setTimestamp(element.getTimestamp());
        } else {
            record.eraseTimestamp();
        }
        requireNonNull(evaluator).accept(input, element.getValue());
    }

    /** The stores choose Flink's key themselves, and only when they need the backend. */
    @Override
    @SuppressWarnings("rawtypes") // As Flink declares it.
    public void setKeyContextElement1(StreamRecord element) {}

    @Override
    @SuppressWarnings("rawtypes") // As Flink declares it.
    public void setKeyContextElement2(StreamRecord element) {}

    @Override
    public void prepareSnapshotPreBarrier(long checkpointId) throws Exception {
        requireNonNull(evaluator).flush();
    }

    @Override
    public void finish() throws Exception {
        requireNonNull(evaluator).flush();
    }

    @Override
    public void snapshotState(StateSnapshotContext context) {
        requireNonNull(running).stores.forEach(Store::save);
    }

    @Override
    public void close() throws Exception {
        if (running != null) {
            running.stores.forEach(Store::close);
            sharedResources().release(budgetName(), this, bytes -> {});
        }
        if (evaluator != null) {
            evaluator.close();
        }
        super.close();
    }

    private SharedResources sharedResources() {
        return getContainingTask().getEnvironment().getSharedResources();
    }

    private String budgetName() {
        return MEMORY.key() + "-" + getRuntimeContext().getJobInfo().getJobId();
    }

    private final class Running implements Operation.Context {
        private final MemoryBudget budget;
        private final Counter expired = getMetricGroup().counter(EXPIRED_METRIC);
        private final List<Store> stores = new ArrayList<>();
        private final StreamRecord<RowData> record = new StreamRecord<>(new GenericRowData(0));

        Running(MemoryBudget budget) {
            this.budget = budget;
        }

        @Override
        public Store store(String name, Duration timeToLive) {
            Store store = new Store(
                    backend(),
                    name,
                    budget,
                    TemporaryFiles.directory(
                            getRuntimeContext().getTaskManagerRuntimeInfo().getConfiguration()),
                    timeToLive,
                    getProcessingTimeService()::getCurrentProcessingTime);
            stores.add(store);
            return store;
        }

        @Override
        public void emit(RowKind kind, RowData row) {
            row.setRowKind(kind);
            output.collect(record.replace(row));
        }

        @Override
        public void countExpired() {
            if (!operation.timeToLive().isZero()) {
                expired.inc();
            }
        }

        @Override
        public RuntimeContext runtime() {
            return getRuntimeContext();
        }

        @Override
        public KeyedStateBackend<Integer> backend() {
            return getKeyedStateBackend();
        }
    }
}
