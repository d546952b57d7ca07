package dev.tailrace.checkpoint;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.tailrace.connector.io.Directories;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.fs.RecoverableFsDataOutputStream;
import org.apache.flink.core.fs.RecoverableWriter;

/**
 * Writes a checkpoint's metadata with a label and a CRC behind it, where Flink does not read. They are part of the
 * file, so the rename that completes a checkpoint shows both or neither.
 */
final class ChecksummedMetadata extends RecoverableFsDataOutputStream {
    private static final byte[] LABEL = "tailrace-crc32c".getBytes(US_ASCII);
    static final int TRAILER_LENGTH = LABEL.length + Integer.BYTES;

    private final RecoverableFsDataOutputStream file;
    private final Path path;
    private final Checksum checksum = new CRC32C();

    ChecksummedMetadata(RecoverableFsDataOutputStream file, Path path) {
        this.file = file;
        this.path = path;
    }

    /** False for a file with no trailer, such as one that a cluster wrote. */
    static boolean showsDamage(byte[] content) {
        int end = content.length - TRAILER_LENGTH;
        if (end < 0 || !Arrays.equals(LABEL, Arrays.copyOfRange(content, end, end + LABEL.length))) {
            return false;
        }
        Checksum found = new CRC32C();
        found.update(content, 0, end);
        return !Arrays.equals(trailerOf(found), Arrays.copyOfRange(content, end, content.length));
    }

    private static byte[] trailerOf(Checksum checksum) {
        return ByteBuffer.allocate(TRAILER_LENGTH)
                .put(LABEL)
                .putInt((int) checksum.getValue())
                .array();
    }

    @Override
    public void write(int value) throws IOException {
        checksum.update(value);
        file.write(value);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        checksum.update(bytes, offset, length);
        file.write(bytes, offset, length);
    }

    @Override
    public Committer closeForCommit() throws IOException {
        file.write(trailerOf(checksum));
        return new SyncedRename(file.closeForCommit(), path);
    }

    @Override
    public RecoverableWriter.ResumeRecoverable persist() throws IOException {
        return file.persist();
    }

    @Override
    public long getPos() throws IOException {
        return file.getPos();
    }

    @Override
    public void flush() throws IOException {
        file.flush();
    }

    @Override
    public void sync() throws IOException {
        file.sync();
    }

    @Override
    public void close() throws IOException {
        file.close();
    }

    private record SyncedRename(Committer rename, Path path) implements Committer {
        @Override
        public void commit() throws IOException {
            rename.commit();
            Directories.syncNameOf(path);
        }

        @Override
        public void commitAfterRecovery() throws IOException {
            rename.commitAfterRecovery();
            Directories.syncNameOf(path);
        }

        @Override
        public RecoverableWriter.CommitRecoverable getRecoverable() {
            return rename.getRecoverable();
        }
    }
}
