package dev.tailrace.connector.hudi;

import static com.google.common.base.Preconditions.checkState;

import org.apache.avro.generic.IndexedRecord;
import org.apache.hudi.client.common.HoodieJavaEngineContext;
import org.apache.hudi.common.config.TypedProperties;
import org.apache.hudi.common.engine.ReaderContextFactory;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.storage.StorageConfiguration;

/** Hudi's engine for one process. Once it is stopped, a compaction ends before its next file group. */
final class WriteEngine extends HoodieJavaEngineContext {
    private volatile boolean stopped;

    WriteEngine(StorageConfiguration<?> storage) {
        super(storage);
    }

    void stop() {
        stopped = true;
    }

    @Override
    public ReaderContextFactory<IndexedRecord> getReaderContextFactory(HoodieTableMetaClient table) {
        return readers(table, new TypedProperties());
    }

    @Override
    public ReaderContextFactory<?> getReaderContextFactoryForWrite(
            HoodieTableMetaClient table, HoodieRecord.HoodieRecordType type, TypedProperties properties) {
        return readers(table, properties);
    }

    private ReaderContextFactory<IndexedRecord> readers(HoodieTableMetaClient table, TypedProperties properties) {
        return () -> {
            checkState(!stopped, "the job is ending");
            return RecordSizes.readerContext(table, properties);
        };
    }
}
