package dev.tailrace.connector.state;

import java.util.Collection;
import org.apache.flink.state.rocksdb.RocksDBOptionsFactory;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.DBOptions;

/** Every checkpoint adds a small file. Left to itself, RocksDB would write its first level anew for every fourth. */
public final class RareCompactions implements RocksDBOptionsFactory {
    private static final long serialVersionUID = 1L;
    private static final int FILES_BEFORE_COMPACTION = 12;

    @Override
    public DBOptions createDBOptions(DBOptions options, Collection<AutoCloseable> handles) {
        return options;
    }

    @Override
    public ColumnFamilyOptions createColumnOptions(ColumnFamilyOptions options, Collection<AutoCloseable> handles) {
        return options.setLevel0FileNumCompactionTrigger(FILES_BEFORE_COMPACTION)
                .setLevel0SlowdownWritesTrigger(3 * FILES_BEFORE_COMPACTION)
                .setLevel0StopWritesTrigger(5 * FILES_BEFORE_COMPACTION);
    }
}
