package dev.tailrace.connector.io;

import com.google.common.io.ByteSource;
import dev.tailrace.problem.Causes;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.ProblemException;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import org.apache.flink.util.IOUtils;

/** Bytes that are too many for the heap. They are appended, and can be read back any number of times until this is closed. */
public final class ScratchFile implements AutoCloseable {
    private final FileChannel file;

    public ScratchFile(Path directory) {
        try {
            this.file = TemporaryFiles.open(directory);
        } catch (IOException e) {
            throw unwritable(e);
        }
    }

    public void append(byte[] bytes, int length) {
        try {
            for (int at = 0; at < length; ) {
                at += file.write(ByteBuffer.wrap(bytes, at, Math.min(TemporaryFiles.PIECE_BYTES, length - at)));
            }

        } catch (IOException e) {
            throw unwritable(e);
        }
    }

    public void append(ByteSource source) throws IOException {
        byte[] piece = new byte[TemporaryFiles.PIECE_BYTES];
        try (InputStream in = source.openStream()) {
            for (int length = in.read(piece); length >= 0; length = in.read(piece)) {
                append(piece, length);
            }
        }
    }

    public ByteSource from(long offset, long length) {
        return new ByteSource() {
            @Override
            public InputStream openStream() {
                return new BufferedInputStream(new Part(offset, offset + length), TemporaryFiles.PIECE_BYTES);
            }

            @Override
            public long size() {
                return length;
            }
        };
    }

    @Override
    public void close() {
        IOUtils.closeQuietly(file);
    }

    private static ProblemException unwritable(IOException cause) {
        return ErrorCode.STATE_UNWRITABLE.failure(
                "a large row cannot be put on disk: " + Causes.rootMessage(cause), "make room in the state directory");
    }

    private final class Part extends InputStream {
        private final long end;
        private long at;

        Part(long start, long end) {
            this.at = start;
            this.end = end;
        }

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
        }

        @Override
        public int read(byte[] into, int offset, int length) throws IOException {
            if (at == end) {
                return -1;
            }
            int most = (int) Math.min(Math.min(length, TemporaryFiles.PIECE_BYTES), end - at);
            int count = file.read(ByteBuffer.wrap(into, offset, most), at);
            at += Math.max(0, count);
            return count;
        }

        @Override
        public long skip(long count) {
            long skipped = Math.min(count, end - at);
            at += skipped;
            return skipped;
        }
    }
}
