package dev.tailrace.checkpoint;

import java.io.IOException;
import java.net.URI;
import org.apache.flink.core.fs.FSDataOutputStream;
import org.apache.flink.core.fs.FSDataOutputStreamWrapper;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.FileSystemFactory;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.fs.RecoverableFsDataOutputStream;
import org.apache.flink.core.fs.local.LocalFileSystem;
import org.apache.flink.core.fs.local.LocalRecoverableWriter;

/**
 * Takes the place of Flink's local file system, which leaves a checkpoint's files in the page cache. Output is
 * committed on their word, so they must outlast a loss of power, and damage to the metadata must show.
 */
public final class SyncedFiles implements FileSystemFactory {
    @Override
    public String getScheme() {
        return "file";
    }

    @Override
    public FileSystem create(URI uri) {
        return new LocalFileSystem() {
            @Override
            public FSDataOutputStream create(Path file, WriteMode mode) throws IOException {
                return new SyncedOnClose(super.create(file, mode));
            }

            @Override
            public LocalRecoverableWriter createRecoverableWriter() {
                return new LocalRecoverableWriter(this) {
                    @Override
                    public RecoverableFsDataOutputStream open(Path file) throws IOException {
                        RecoverableFsDataOutputStream out = super.open(file);
                        return file.getName().equals(SavedState.METADATA) ? new ChecksummedMetadata(out, file) : out;
                    }
                };
            }
        };
    }

    private static final class SyncedOnClose extends FSDataOutputStreamWrapper {
        private boolean closed;

        SyncedOnClose(FSDataOutputStream file) {
            super(file);
        }

        @Override
        public synchronized void close() throws IOException {
            try (outputStream) {
                if (!closed) {
                    closed = true;
                    flush();
                    sync();
                }
            }
        }
    }
}
