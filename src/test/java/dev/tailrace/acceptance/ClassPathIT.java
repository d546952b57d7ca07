package dev.tailrace.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import dev.tailrace.testbed.Checkout;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.jar.JarFile;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;

final class ClassPathIT {
    private static final Path JAR = Checkout.ROOT.resolve("target/tailrace-runner.jar");

    /** With two copies of a class, the order of the jars would decide which code runs. */
    @Test
    void noClassIsThereTwice() throws IOException {
        Map<String, String> owners = new HashMap<>();
        Map<String, String> clashes = new TreeMap<>();
        try (JarFile runner = new JarFile(JAR.toFile())) {
            for (String library : Splitter.on(' ')
                    .omitEmptyStrings()
                    .split(runner.getManifest().getMainAttributes().getValue("Class-Path"))) {
                for (String name : classesOf(JAR.resolveSibling(library))) {
                    String earlier = owners.putIfAbsent(name, library);
                    if (earlier != null) {
                        clashes.put(earlier + " and " + library, name);
                    }
                }
            }
        }
        assertThat(owners).hasSizeGreaterThan(10_000);
        assertThat(clashes).isEmpty();
    }

    @Test
    void theDemoStaysOutOfTheJar() throws IOException {
        assertThat(classesOf(JAR))
                .contains("dev/tailrace/cli/Main.class")
                .noneMatch(name -> name.matches("dev/tailrace/(demo|testbed|benchmark|peers)/.*"));
    }

    private static List<String> classesOf(Path jar) throws IOException {
        try (ZipFile zip = new ZipFile(jar.toFile())) {
            return zip.stream()
                    .map(ZipEntry::getName)
                    .filter(name -> name.endsWith(".class")
                            && !name.startsWith("META-INF")
                            && !name.equals("module-info.class"))
                    .toList();
        }
    }
}
