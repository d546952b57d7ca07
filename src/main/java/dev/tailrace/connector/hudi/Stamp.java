package dev.tailrace.connector.hudi;

import com.google.common.collect.Lists;
import dev.tailrace.connector.StateJson;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieTimeline;

/**
 * What each of our commits notes.
 *
 * @param writer the sink's id
 * @param group counts the commits of one checkpoint from one
 * @param changelog whether a row that changes its partition is deleted from the old one
 */
record Stamp(String writer, long checkpointId, int group, int buckets, boolean changelog) {
    private static final String KEY = "tailrace";

    /** Of any writer. */
    static Optional<Stamp> newest(HoodieTableMetaClient stored) throws IOException {
        return onTimeline(stored, any -> true);
    }

    static Optional<Stamp> newestOf(String writer, HoodieTableMetaClient stored) throws IOException {
        return onTimeline(stored, stamp -> stamp.writer().equals(writer));
    }

    boolean isAfter(Stamp other) {
        return checkpointId == other.checkpointId ? group > other.group : checkpointId > other.checkpointId;
    }

    Map<String, String> asMetadata() {
        return Map.of(KEY, StateJson.write(this));
    }

    private static Optional<Stamp> onTimeline(HoodieTableMetaClient stored, Predicate<Stamp> wanted)
            throws IOException {
        HoodieTimeline writes = StoredTable.writes(stored);
        for (HoodieInstant commit : Lists.reverse(writes.getInstants())) {
            Optional<Stamp> stamp =
                    in(writes.readCommitMetadata(commit).getExtraMetadata()).filter(wanted);
            if (stamp.isPresent()) {
                return stamp;
            }
        }
        return Optional.empty();
    }

    private static Optional<Stamp> in(Map<String, String> metadata) {
        return Optional.ofNullable(metadata.get(KEY)).map(json -> StateJson.read(json, Stamp.class));
    }
}
