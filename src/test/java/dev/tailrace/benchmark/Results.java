package dev.tailrace.benchmark;

import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.math.Quantiles;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;

/** Takes each run's figures, and prints their medians. */
final class Results {
    static final String OURS = "tailrace";

    /** By the kind of work, and then by contender. */
    private final Map<String, ListMultimap<String, Measurement>> rates = new LinkedHashMap<>();

    private final ListMultimap<String, Double> others = LinkedListMultimap.create();

    void note(String work, String contender, Measurement measurement) {
        rates.computeIfAbsent(work, same -> LinkedListMultimap.create()).put(contender, measurement);
        System.err.println(line(work, contender, measurement));
    }

    void note(String work, String contender, Map<String, Double> figures) {
        figures.forEach((figure, value) -> {
            String name = "%-17s %-15s %-36s".formatted(work, contender, figure);
            others.put(name, value);
            System.err.println(line(name, value));
        });
    }

    void print() {
        System.out.printf(
                "%n%-17s %-15s %9s %8s %7s %9s   %s%n",
                "work", "contender", "rows/s", "first s", "CPU s", "peak MiB", "tailrace's rate, CPU");
        rates.forEach((work, byContender) -> byContender.keySet().forEach(name -> {
            Measurement theirs = Measurement.median(byContender.get(name));
            String ratios = "";
            if (byContender.containsKey(OURS) && !name.equals(OURS)) {
                Measurement ours = Measurement.median(byContender.get(OURS));
                ratios = String.format(
                        Locale.ROOT,
                        "   %5.2fx %5.2fx",
                        ours.rowsPerSecond() / theirs.rowsPerSecond(),
                        ours.cpuSeconds() / theirs.cpuSeconds());
            }
            System.out.println(line(work, name, theirs) + ratios.replace("NaNx", "   -"));
        }));
        others.asMap()
                .forEach((name, values) ->
                        System.out.println(line(name, Quantiles.median().compute(values))));
    }

    private static String line(String name, double value) {
        return String.format(Locale.ROOT, "%s %,9.1f", name, value);
    }

    private static String line(String work, String name, Measurement figures) {
        return String.format(
                        Locale.ROOT,
                        "%-17s %-15s %,9.0f %8.1f %7.1f %,9.0f",
                        work,
                        name,
                        figures.rowsPerSecond(),
                        figures.firstMessageSeconds(),
                        figures.cpuSeconds(),
                        figures.peakMebibytes())
                .replace("NaN", "  -");
    }
}
