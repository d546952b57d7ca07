package dev.tailrace.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import dev.tailrace.testbed.Checkout;
import java.io.File;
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

    /** The order of the jars would decide which one runs. Parquet's jars share classes that are the same byte for byte. */
    @Test
    void noClassHasTwoVersions() throws IOException {
        Map<String, Path> owners = new HashMap<>();
        Map<String, Long> checksums = new HashMap<>();
        Map<String, String> clashes = new TreeMap<>();
        for (Path library : libraries()) {
            for (ZipEntry entry : classesOf(library)) {
                String name = entry.getName();
                Path earlier = owners.putIfAbsent(name, library);
                if (checksums.computeIfAbsent(name, same -> entry.getCrc()) != entry.getCrc()) {
                    clashes.put(earlier + " and " + library, name);
                }
            }
        }
        assertThat(owners).hasSizeGreaterThan(10_000);
        assertThat(clashes).isEmpty();
    }

    /** Quarkus removes the copies that must not run. For a pipeline in this JVM, the order of pom.xml has to hide them. */
    @Test
    void theTestsSeeThePackagedVersionOfEachClass() throws IOException {
        Map<String, Long> seen = new HashMap<>();
        for (String entry : Splitter.on(File.pathSeparator).split(System.getProperty("java.class.path"))) {
            if (entry.endsWith(".jar")) {
                classesOf(Path.of(entry)).forEach(found -> seen.putIfAbsent(found.getName(), found.getCrc()));
            }
        }
        assertThat(seen).hasSizeGreaterThan(10_000);
        for (Path library : libraries()) {
            assertThat(classesOf(library))
                    .as(library.toString())
                    .filteredOn(
                            packaged -> seen.getOrDefault(packaged.getName(), packaged.getCrc()) != packaged.getCrc())
                    .isEmpty();
        }
    }

    @Test
    void theDemoStaysOutOfTheJar() throws IOException {
        assertThat(classesOf(JAR))
                .map(ZipEntry::getName)
                .contains("dev/tailrace/cli/Main.class")
                .noneMatch(name -> name.matches("dev/tailrace/(demo|testbed|benchmark|campaign|peers)/.*"));
    }

    private static List<Path> libraries() throws IOException {
        try (JarFile runner = new JarFile(JAR.toFile())) {
            return Splitter.on(' ')
                    .omitEmptyStrings()
                    .splitToStream(runner.getManifest().getMainAttributes().getValue("Class-Path"))
                    .map(JAR::resolveSibling)
                    .toList();
        }
    }

    private static List<? extends ZipEntry> classesOf(Path jar) throws IOException {
        try (ZipFile zip = new ZipFile(jar.toFile())) {
            return zip.stream()
                    .filter(entry -> entry.getName().matches("(?!META-INF|module-info).*\\.class"))
                    .toList();
        }
    }
}
