package dev.tailrace.connector.hive;

import dev.tailrace.connector.lake.Locations;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.SortedMap;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.Path;

/** The files of each table as one statement sees them, however often it names the table. */
public final class Listings {
    private final Map<Path, SortedMap<String, FileStatus>> byLocation = new HashMap<>();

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

    public void clear() {
        byLocation.clear();
    }
}
