package dev.tailrace.testbed;

import com.google.common.base.Splitter;
import com.google.common.hash.Hashing;
import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;

/** The checkout that the demo and the tests run in. */
public final class Checkout {
    public static final Path ROOT =
            Path.of(System.getProperty("tailrace.root", "")).toAbsolutePath();
    public static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();

    /** For what is fetched, and is the same in every checkout. */
    static final Path CACHE = Path.of(
            System.getenv()
                    .getOrDefault(
                            "XDG_CACHE_HOME",
                            System.getenv().getOrDefault("HOME", System.getProperty("user.home")) + "/.cache"),
            "tailrace");

    static final String LAUNCHER = ROOT.resolve("tailrace").toString();

    private static boolean prepared;

    private Checkout() {}

    /** The launcher's first call may make the class archive, which must not count against a service's time to start. */
    static synchronized void prepareLauncher() throws IOException {
        if (!prepared) {
            Child.run(List.of(LAUNCHER, "--version"));
            prepared = true;
        }
    }

    /** The jars of one of the dependency lists in {@code src/test/resources/classpaths}, fetched by Maven. */
    public static synchronized String classPath(String name) throws IOException {
        Path lists = Files.createDirectories(CACHE.resolve("classpaths"));
        try (FileChannel lock =
                FileChannel.open(lists.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            lock.lock();
            Path list = ROOT.resolve("src/test/resources/classpaths/" + name + ".xml");
            return resolve(list, lists.resolve(name + "-" + Hashing.crc32().hashBytes(Files.readAllBytes(list))));
        }
    }

    private static String resolve(Path list, Path resolved) throws IOException {

        if (!Files.exists(resolved) || !isReadable(Files.readString(resolved))) {

            Files.deleteIfExists(resolved);
            Child.run(List.of(
                    "mvn",
                    "-B",
                    "-q",
                    "-f",
                    list.toString(),
                    "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath",
                    "-Dmdep.outputFile=" + resolved));
        }
        return Files.readString(resolved).strip();
    }

    private static boolean isReadable(String classPath) {
        return Splitter.on(File.pathSeparator)
                .splitToStream(classPath.strip())
                .map(Path::of)
                .allMatch(Files::isReadable);
    }
}
