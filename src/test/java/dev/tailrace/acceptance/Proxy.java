package dev.tailrace.acceptance;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.flink.util.IOUtils;

/** Passes loopback connections on to MySQL, and can swallow their traffic without closing them. */
final class Proxy implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<Socket> sockets = new CopyOnWriteArrayList<>();
    private volatile boolean deaf;

    Proxy(int target) throws IOException {
        Future<?> unused = threads.submit(() -> {
            while (true) {
                Socket client = listener.accept();
                Socket server = new Socket(InetAddress.getLoopbackAddress(), target);
                sockets.addAll(List.of(client, server));
                threads.execute(() -> pass(client, server));
                threads.execute(() -> pass(server, client));
            }
        });
    }

    int port() {
        return listener.getLocalPort();
    }

    void deaf(boolean swallows) {
        deaf = swallows;
    }

    private void pass(Socket from, Socket to) {
        byte[] buffer = new byte[1 << 14];
        try (to) {
            for (int length = from.getInputStream().read(buffer);
                    length >= 0;
                    length = from.getInputStream().read(buffer)) {
                if (!deaf) {
                    to.getOutputStream().write(buffer, 0, length);
                }
            }
        } catch (IOException closed) {
            // The other direction ends too.
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
        sockets.forEach(IOUtils::closeQuietly);
        threads.shutdownNow();
    }
}
