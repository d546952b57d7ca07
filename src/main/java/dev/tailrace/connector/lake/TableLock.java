package dev.tailrace.connector.lake;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.runtime.fs.hdfs.HadoopFileSystem;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.apache.hadoop.ipc.RemoteException;

/** Keeps other processes of this product from rewriting a table at the same time. It ends with the process. */
public final class TableLock {
    private TableLock() {}

    /** Empty if another holds it. HDFS keeps a dead process's lease for a minute. */
    public static Optional<Closeable> tryAcquire(org.apache.flink.core.fs.Path table) throws IOException {
        org.apache.flink.core.fs.Path file = new org.apache.flink.core.fs.Path(table, Locations.WORK + "/lock");
        table.getFileSystem().mkdirs(file.getParent());
        return Locations.isLocal(table) ? local(java.nio.file.Path.of(file.getPath())) : Lease.on(file);
    }

    private static Optional<Closeable> local(java.nio.file.Path file) throws IOException {
        FileChannel channel = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        try {
            if (channel.tryLock() != null) {
                return Optional.of(channel);
            }
        } catch (OverlappingFileLockException heldInThisProcess) {
            // Closing the channel would release the holder's lock too.
            return Optional.empty();
        }
        channel.close();
        return Optional.empty();
    }

    /** HDFS lets one client at a time hold a file open for writing. */
    private static final class Lease {
        static Optional<Closeable> on(org.apache.flink.core.fs.Path file) throws IOException {
            org.apache.hadoop.fs.FileSystem hdfs =
                    ((HadoopFileSystem) FileSystem.getUnguardedFileSystem(file.toUri())).getHadoopFileSystem();
            org.apache.hadoop.fs.Path path = HadoopFileSystem.toHadoopPath(file);
            try {
                return Optional.of(hdfs.exists(path) ? hdfs.append(path) : hdfs.create(path, false));
            } catch (FileAlreadyExistsException createdMeanwhile) {
                return Optional.empty();
            } catch (RemoteException e) {
                if (e.getClassName().matches(".*(AlreadyBeingCreated|RecoveryInProgress)Exception")) {
                    return Optional.empty();
                }
                throw e;
            }
        }
    }
}
