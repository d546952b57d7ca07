package dev.tailrace.connector.state;

import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.checkpoint.CheckpointType;
import org.apache.flink.runtime.state.AbstractKeyedStateBackend;
import org.apache.flink.runtime.state.CheckpointableKeyedStateBackend;
import org.apache.flink.runtime.state.OperatorStateBackend;
import org.apache.flink.runtime.state.StateBackend;
import org.apache.flink.runtime.state.StateBackendFactory;
import org.apache.flink.state.rocksdb.EmbeddedRocksDBStateBackendFactory;
import org.apache.flink.table.runtime.typeutils.AbstractRowDataSerializer;

/** The RocksDB backend, with a {@link CachingBackend} in front of each operator's keyed state. */
public record CachedRocksDb(StateBackend rocksDb) implements StateBackend {
    /** What {@code state.backend.type} names. */
    public static final class Factory implements StateBackendFactory<CachedRocksDb> {
        @Override
        public CachedRocksDb createFromConfig(ReadableConfig options, ClassLoader loader) {
            return new CachedRocksDb(new EmbeddedRocksDBStateBackendFactory().createFromConfig(options, loader));
        }
    }

    @Override
    public <K> CheckpointableKeyedStateBackend<K> createKeyedStateBackend(KeyedStateBackendParameters<K> parameters)
            throws Exception {
        AbstractKeyedStateBackend<K> stock = (AbstractKeyedStateBackend<K>) rocksDb.createKeyedStateBackend(parameters);
        // Flink saves timers that are kept on the heap only if it is handed its own class.
        boolean timersOnHeap = stock.requiresLegacySynchronousTimerSnapshots(CheckpointType.CHECKPOINT);
        return timersOnHeap || !(stock.getKeySerializer() instanceof AbstractRowDataSerializer)
                ? stock
                : new CachingBackend<>(stock);
    }

    @Override
    public OperatorStateBackend createOperatorStateBackend(OperatorStateBackendParameters parameters) throws Exception {
        return rocksDb.createOperatorStateBackend(parameters);
    }

    @Override
    public boolean useManagedMemory() {
        return rocksDb.useManagedMemory();
    }

    @Override
    public boolean supportsNoClaimRestoreMode() {
        return rocksDb.supportsNoClaimRestoreMode();
    }

    @Override
    public boolean supportsSavepointFormat(SavepointFormatType format) {
        return rocksDb.supportsSavepointFormat(format);
    }
}
