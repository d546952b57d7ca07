package dev.tailrace.connector.compare;

import com.google.common.hash.Hashing;
import dev.tailrace.connector.io.TemporaryFiles;
import dev.tailrace.problem.Causes;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.ProblemException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.apache.flink.util.FileUtils;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.Cache;
import org.rocksdb.CompressionType;
import org.rocksdb.IndexType;
import org.rocksdb.LRUCache;
import org.rocksdb.NativeLibraryLoader;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.WriteOptions;

/** Bytes by key, in a directory that is gone when this is closed. Its memory does not grow with its size. */
public final class DiskMap implements AutoCloseable {
    private static final long WRITE_BUFFER_BYTES = 8 << 20;
    private static final long CACHE_BYTES = 8 << 20;

    /** RocksDB holds several copies of a value outside the heap, so a larger one gets a file, and an empty value there. */
    private static final int LARGEST_STORED = 256 << 10;

    private static final byte[] IN_A_FILE = new byte[0];

    private final Path directory;
    private final Cache cache;
    private final Options options;
    private final WriteOptions unlogged;
    private final RocksDB store;

    public DiskMap(Path parent) {
        try {
            directory = Files.createTempDirectory(parent, "fold-");
            NativeLibraryLoader.getInstance().loadLibrary(directory.toString());
            RocksDB.loadLibrary();
            cache = new LRUCache(CACHE_BYTES, 0);
            options = new Options()
                    // Or every file's whole index would stay in memory.
                    .setTableFormatConfig(new BlockBasedTableConfig()
                            .setBlockCache(cache)
                            .setIndexType(IndexType.kTwoLevelIndexSearch))
                    .setCreateIfMissing(true)
                    .setWriteBufferSize(WRITE_BUFFER_BYTES)
                    .setCompressionType(CompressionType.LZ4_COMPRESSION);
            unlogged = new WriteOptions().setDisableWAL(true);
            store = RocksDB.open(options, directory.resolve("rows").toString());
        } catch (IOException | RocksDBException e) {
            throw failure(e);
        }
    }

    public byte @Nullable [] get(byte[] key) {
        try {
            byte[] stored = store.get(key);
            return stored == null ? null : valueOf(key, stored);
        } catch (IOException | RocksDBException e) {
            throw failure(e);
        }
    }

    /** Null removes the key. */
    public void set(byte[] key, byte @Nullable [] value) {
        try {
            if (value == null) {
                store.delete(unlogged, key);
            } else if (value.length == 0 || value.length > LARGEST_STORED) {
                Files.write(fileOf(key), value);
                store.put(unlogged, key, IN_A_FILE);
            } else {
                store.put(unlogged, key, value);
            }
        } catch (IOException | RocksDBException e) {
            throw failure(e);
        }
    }

    /** Hands over up to so many entries from a key on, and returns the key to go on from. */
    Optional<byte[]> scan(byte[] from, long most, BiConsumer<byte[], byte[]> each) {
        try (RocksIterator entries = store.newIterator()) {
            entries.seek(from);
            for (long count = 0; entries.isValid() && count < most; count++, entries.next()) {
                each.accept(entries.key(), valueOf(entries.key(), entries.value()));
            }
            entries.status();
            return entries.isValid() ? Optional.of(entries.key()) : Optional.empty();
        } catch (IOException | RocksDBException e) {
            throw failure(e);
        }
    }

    @Override
    public void close() {
        IOUtils.closeAllQuietly(store, unlogged, options, cache);
        FileUtils.deleteDirectoryQuietly(directory.toFile());
    }

    private byte[] valueOf(byte[] key, byte[] stored) throws IOException {
        return stored.length == 0 ? TemporaryFiles.read(fileOf(key)) : stored;
    }

    private Path fileOf(byte[] key) {
        return directory.resolve(Hashing.sha256().hashBytes(key).toString());
    }

    private static ProblemException failure(Exception cause) {
        return ErrorCode.STATE_UNWRITABLE.failure(
                "the topic cannot be folded on disk: " + Causes.rootMessage(cause),
                "make room in the state directory for about as much as the table takes");
    }
}
