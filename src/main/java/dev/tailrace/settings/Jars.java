package dev.tailrace.settings;

import static com.google.common.base.Preconditions.checkArgument;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import org.apache.commons.lang3.reflect.MethodUtils;

/** The user's own jars. They go behind ours on the class path, where Flink, the drivers and Kafka's logins all look. */
public final class Jars {
    private Jars() {}

    /** A local jar, or those in a directory. Throws IllegalArgumentException with what is wrong. */
    public static List<Path> at(String written) {
        String local = written.replaceFirst("^file:(//)?(?=/)", "");
        checkArgument(!local.matches("\\w{2,}:/.*"), "it is not a local path");
        Path path = Path.of(local).toAbsolutePath().normalize();
        checkArgument(Files.exists(path), "there is no %s", path);
        try (Stream<Path> files = Files.isDirectory(path)
                ? Files.list(path).filter(file -> file.toString().endsWith(".jar"))
                : Stream.of(path)) {
            List<Path> jars = files.sorted().toList();
            for (Path jar : jars) {
                new JarFile(jar.toFile()).close();
            }
            return jars;
        } catch (IOException e) {
            throw new IllegalArgumentException("%s cannot be read as a jar: %s".formatted(path, e.getMessage()), e);
        }
    }

    /** Through the method that the JVM's class loader has for agents. */
    public static void addToClassPath(List<Path> jars) {
        for (Path jar : jars) {
            try {
                MethodUtils.invokeMethod(
                        ClassLoader.getSystemClassLoader(),
                        true,
                        "appendToClassPathForInstrumentation",
                        jar.toString());
            } catch (ReflectiveOperationException e) {
                throw new IllegalStateException(e);
            }
        }
    }
}
