package dev.tailrace.connector.store;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import dev.tailrace.connector.io.TemporaryFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Pages that a store has no memory for. Reading one costs a fraction of a lookup in RocksDB. Nothing here is state: a restart
 * makes it again from the backend's blocks.
 */
final class PageFile implements AutoCloseable {
    static final int PAGE_BYTES = Log.BLOCK_BYTES;

    private final Path directory;
    private final ByteBuffer buffer = ByteBuffer.allocateDirect(PAGE_BYTES).order(ByteOrder.nativeOrder());
    private final Deque<Integer> free = new ArrayDeque<>();
    private @Nullable FileChannel file;
    private int pages;

    PageFile(Path directory) {
        this.directory = directory;
    }

    /** Returns the number of the page that the writer has filled. */
    int write(Consumer<ByteBuffer> writer) {
        int page = free.isEmpty() ? pages++ : free.pop();
        writer.accept(buffer.clear());
        try {
            file = file == null ? TemporaryFiles.open(directory) : file;
            for (buffer.clear(); buffer.hasRemaining(); ) {
                file.write(buffer, (long) page * PAGE_BYTES + buffer.position());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return page;
    }

    /** The bytes are valid until the next call. */
    ByteBuffer read(int page) {
        try {
            int length = requireNonNull(file).read(buffer.clear(), (long) page * PAGE_BYTES);
            checkState(length == PAGE_BYTES, "a page of the scratch file is cut short");
            return buffer.flip();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    long bytes() {
        return (long) pages * PAGE_BYTES;
    }

    void free(int page) {
        free.push(page);
    }

    @Override
    public void close() {
        IOUtils.closeQuietly(file);
    }
}
