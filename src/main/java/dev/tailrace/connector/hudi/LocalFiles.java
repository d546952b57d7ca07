package dev.tailrace.connector.hudi;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/** The local file system, for Hudi. Hadoop's own starts a chmod process and writes a checksum file for each file, and syncs none. */
public final class LocalFiles extends RawLocalFileSystem {
    @Override
    public String getScheme() {
        return "file";
    }

    @Override
    public void setPermission(Path path, FsPermission permission) {}

    @Override
    protected OutputStream createOutputStreamWithMode(Path path, boolean append, FsPermission permission)
            throws IOException {
        return new FileOutputStream(pathToFile(path), append) {
            @Override
            public void close() throws IOException {
                if (getFD().valid()) {
                    getFD().sync();
                }
                super.close();
            }
        };
    }
}
