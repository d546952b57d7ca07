package dev.tailrace.testbed;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** A throwaway Hive Metastore and a throwaway HDFS, on loopback ports. */
public final class LakeServers {
    private LakeServers() {}

    /** Returns its address. */
    public static String metastore(Scratch scratch) throws IOException {
        int port = Scratch.freePort();
        start(scratch, "metastore", port, MetastoreMain.class.getName(), String.valueOf(port));
        return "thrift://127.0.0.1:" + port;
    }

    /** Returns the URI of its root. */
    public static String hdfs(Scratch scratch) throws IOException {
        int port = Scratch.freePort();
        Path ready = scratch.directory("details").resolve("hdfs.json");
        start(
                        scratch,
                        "hdfs",
                        port,
                        "org.apache.hadoop.test.MiniDFSClusterManager",
                        "-format",
                        "-nnport",
                        String.valueOf(port),
                        "-writeDetails",
                        ready.toString(),
                        "-D",
                        "dfs.replication=1")
                .await("HDFS has its data node", Duration.ofMinutes(2), () -> Files.exists(ready));
        return "hdfs://127.0.0.1:" + port;
    }

    private static Child start(Scratch scratch, String name, int port, String... main) throws IOException {
        Path home = scratch.directory(name);
        ProcessBuilder command = new ProcessBuilder(
                        Checkout.JAVA,
                        "-Xmx512m",
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "--add-opens=java.base/java.lang=ALL-UNNAMED",
                        "-Djava.io.tmpdir=" + home,
                        "-cp",
                        Checkout.ROOT.resolve("target/test-classes") + File.pathSeparator + Checkout.classPath(name))
                .directory(home.toFile());
        command.command().addAll(List.of(main));
        Child server = scratch.start(command);
        server.await("the " + name + " answers", Duration.ofMinutes(2), () -> {
            new Socket(InetAddress.getLoopbackAddress(), port).close();
            return true;
        });
        return server;
    }
}
