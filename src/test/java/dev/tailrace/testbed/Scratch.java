package dev.tailrace.testbed;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.commons.io.FileUtils;

/** A temporary directory and the processes that work in it. Both are gone when it is closed, or the JVM ends. */
public final class Scratch implements AutoCloseable {
    private static final Set<Integer> PORTS_GIVEN = ConcurrentHashMap.newKeySet();

    private static final long ROOM_FOR_ALL_TESTS = 8L << 30;
    private static final Path PARENT = parent();

    private final Path root;
    private final Deque<Runnable> cleanUps = new ArrayDeque<>();
    private boolean closed;

    public Scratch() throws IOException {
        root = Files.createTempDirectory(PARENT, "tailrace-");
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
    }

    /** The tests name a file system in memory, where their many small files cost far less. In a container it is often tiny. */
    private static Path parent() {
        return Optional.ofNullable(System.getProperty("scratch.preferred"))
                .map(File::new)
                .filter(directory -> directory.getUsableSpace() > ROOM_FOR_ALL_TESTS && allowsPrograms(directory))
                .orElse(FileUtils.getTempDirectory())
                .toPath();
    }

    /** RocksDB's library is loaded from there. */
    private static boolean allowsPrograms(File directory) {
        try {
            File probe = File.createTempFile("tailrace-", "", directory);
            boolean allowed = probe.setExecutable(true) && probe.canExecute();
            Files.delete(probe.toPath());
            return allowed;
        } catch (IOException e) {
            return false;
        }
    }

    /** Below the range that the system gives to clients, which could take a port while its server restarts. */
    public static int freePort() {
        while (true) {
            // Of two test JVMs, one has the odd ports.
            int port = 2 * ThreadLocalRandom.current().nextInt(10_000, 16_000) + Integer.getInteger("fork", 0) % 2;
            try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
                if (PORTS_GIVEN.add(socket.getLocalPort())) {
                    return port;
                }
            } catch (IOException taken) {
                // Draw another.
            }
        }
    }

    public Path directory(String name) throws IOException {
        return Files.createTempDirectory(root, name + "-");
    }

    public synchronized Child start(ProcessBuilder builder) throws IOException {
        checkState(!closed, "shutting down");
        Child child = new Child(builder, Files.createTempFile(root, "output-", ".log"));
        cleanUps.push(child::kill);
        return child;
    }

    synchronized void onClose(Runnable cleanUp) {
        cleanUps.push(cleanUp);
    }

    @Override
    public synchronized void close() {
        if (closed) {
            return;
        }
        closed = true;
        cleanUps.forEach(Runnable::run);
        try {
            MoreFiles.deleteRecursively(root, RecursiveDeleteOption.ALLOW_INSECURE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
