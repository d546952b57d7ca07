package dev.tailrace.benchmark;

import java.util.List;
import java.util.Map;

/** What the tuned peers share. */
final class Tuning {
    static final Map<String, String> PRODUCER =
            Map.of("compression.type", "lz4", "batch.size", "262144", "linger.ms", "5");

    private Tuning() {}

    static List<String> javaOptions(boolean tuned) {
        return tuned ? List.of("-Xmx2g", "-XX:+UseParallelGC") : List.of("-Xmx2g");
    }
}
