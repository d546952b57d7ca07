package dev.tailrace.connector.hudi;

import com.google.common.collect.Iterators;
import com.google.common.collect.Maps;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.avro.Schema;
import org.apache.avro.generic.IndexedRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.util.RowDataUtil;
import org.apache.flink.table.types.logical.RowType;
import org.apache.hudi.client.WriteStatus;
import org.apache.hudi.client.common.JavaTaskContextSupplier;
import org.apache.hudi.common.engine.TaskContextSupplier;
import org.apache.hudi.common.model.HoodieAvroIndexedRecord;
import org.apache.hudi.common.model.HoodieKey;
import org.apache.hudi.common.model.HoodieOperation;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.model.HoodieTableType;
import org.apache.hudi.common.model.WriteOperationType;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.common.util.SizeEstimator;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.io.HoodieAppendHandle;
import org.apache.hudi.io.HoodieCreateHandle;
import org.apache.hudi.io.HoodieMergeHandleFactory;
import org.apache.hudi.io.IOUtils;
import org.apache.hudi.io.MergeContext;
import org.apache.hudi.table.HoodieTable;

/** Writes one file group's changes for a commit: as a log file, or by rewriting its base file. */
final class FileWrites {
    private final HoodieWriteConfig config;
    private final UnaryOperator<Object> toAvro;
    private final TaskContextSupplier task = new JavaTaskContextSupplier();

    FileWrites(RowType type, HoodieWriteConfig config) {
        this.config = config;
        this.toAvro = AvroWriters.of(type, new Schema.Parser().parse(config.getSchema()));
    }

    <I, K, O> List<WriteStatus> write(
            HoodieTable<IndexedRecord, I, K, O> table,
            String commit,
            Buckets.FileGroup group,
            Map<String, RowData> changes)
            throws IOException {
        if (table.getMetaClient().getTableType() == HoodieTableType.MERGE_ON_READ) {
            HoodieAppendHandle<IndexedRecord, I, K, O> log =
                    new HoodieAppendHandle<>(
                            config, commit, table, group.partition(), group.fileId(), records(group, changes), task) {
                        @Override
                        @SuppressWarnings("rawtypes") // As Hudi declares it.
                        protected SizeEstimator<HoodieRecord> getSizeEstimator() {
                            return record -> RecordSizes.of(record.getData());
                        }
                    };
            log.doAppend();
            return log.close();
        }
        if (table.getBaseFileOnlyView()
                .getLatestBaseFile(group.partition(), group.fileId())
                .isPresent()) {
            return IOUtils.runMerge(
                            HoodieMergeHandleFactory.create(
                                    WriteOperationType.UPSERT,
                                    config,
                                    commit,
                                    table,
                                    MergeContext.create(changes.size(), records(group, changes)),
                                    group.partition(),
                                    group.fileId(),
                                    task,
                                    Option.empty()),
                            commit,
                            group.fileId())
                    .next();
        }
        HoodieCreateHandle<IndexedRecord, I, K, O> base =
                new HoodieCreateHandle<>(config, commit, table, group.partition(), group.fileId(), task);
        HoodieSchema schema = HoodieSchema.parse(config.getSchema());
        records(group, Maps.filterValues(changes, RowDataUtil::isAccumulateMsg))
                .forEachRemaining(record -> base.write(record, schema, config.getProps()));
        return base.close();
    }

    private Iterator<HoodieRecord<IndexedRecord>> records(Buckets.FileGroup group, Map<String, RowData> changes) {
        return Iterators.transform(changes.entrySet().iterator(), change -> {
            boolean gone = RowDataUtil.isRetractMsg(change.getValue());
            return new HoodieAvroIndexedRecord(
                    new HoodieKey(change.getKey(), group.partition()),
                    (IndexedRecord) toAvro.apply(change.getValue()),
                    null,
                    gone ? HoodieOperation.DELETE : null,
                    gone);
        });
    }
}
