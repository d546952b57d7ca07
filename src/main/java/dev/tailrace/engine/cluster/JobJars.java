package dev.tailrace.engine.cluster;

import com.google.common.base.Splitter;
import com.google.common.collect.Streams;
import dev.tailrace.plan.Plan;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The jars that a cluster is sent: ours, those of our libraries that the job needs and the cluster lacks, and the user's. */
final class JobJars {
    private static final Pattern IN_THE_CLUSTER = Pattern.compile(
            "org\\.apache\\.flink\\.(?!flink-(cdc|parquet|avro|connector-(debezium|jdbc|kafka|mysql)))"
                    + "|frocksdb|scala-lang|esotericsoftware|objenesis|icu4j|commons-math|lz4|snappy|slf4j|org\\.apache\\.hadoop");
    private static final Pattern ONLY_FOR_THE_SERVICE = Pattern.compile(
            "quarkus|smallrye|vertx|netty|micrometer|prometheus|jboss|org\\.eclipse|brotli|picocli|profiler");
    private static final Pattern ONLY_FOR_LAKES = Pattern.compile("parquet|hudi|hive|thrift");

    private JobJars() {}

    static List<Path> of(Plan plan) throws IOException, URISyntaxException {
        Path ours = Path.of(JobJars.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        boolean usesLake =
                plan.tables().all().anyMatch(table -> table.descriptor().needsLakeJars());
        try (JarFile jar = new JarFile(ours.toFile())) {
            Stream<Path> libraries = Splitter.on(' ')
                    .omitEmptyStrings()
                    .splitToStream(jar.getManifest().getMainAttributes().getValue(Attributes.Name.CLASS_PATH))
                    .filter(IN_THE_CLUSTER
                            .asPredicate()
                            .or(ONLY_FOR_THE_SERVICE.asPredicate())
                            .negate())
                    .filter(name -> usesLake || !ONLY_FOR_LAKES.matcher(name).find())
                    .map(ours::resolveSibling);
            return Streams.concat(Stream.of(ours), libraries, plan.jars().stream())
                    .toList();
        }
    }
}
