package dev.tailrace.connector.hive;

import com.google.common.collect.Maps;
import dev.tailrace.connector.lake.Locations;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.Path;

/** The files of each table as one statement sees them, however often it names the table. */
public final class Listings {
    private final Map<Path, SortedMap<String, FileStatus>> byLocation = new HashMap<>();
    private final Set<Path> replaced = new HashSet<>();

    /** By their paths below the table. */
    public SortedMap<String, FileStatus> of(HiveTable table) {
        return byLocation.computeIfAbsent(table.location(), location -> {
            try {
                return Rewrite.listFiles(table);
            } catch (IOException e) {
                throw Locations.failure(location, e);
            }
        });
    }

    /** Notes that the statement overwrites the table, and returns the files that it may replace. */
    public Set<String> toReplace(HiveTable table) {
        replaced.add(table.location());
        return of(table).keySet();
    }

    /** The locations that have no files. */
    public List<String> empty() {
        return Maps.filterValues(byLocation, Map::isEmpty).keySet().stream()
                .map(Path::toString)
                .toList();
    }

    public void clear() {
        byLocation.clear();
        replaced.clear();
    }

    boolean isBeingReplaced(HiveTable table) {
        return replaced.contains(table.location());
    }
}
