package dev.tailrace.connector.hudi;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Lists;
import dev.tailrace.connector.io.StateJson;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Predicate;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.util.ByteBufferInputStream;
import org.apache.hudi.avro.model.HoodieCommitMetadata;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.timeline.HoodieArchivedTimeline;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.common.table.timeline.TimelineMetadataUtils;
import org.apache.hudi.common.table.timeline.versioning.v2.ArchivedTimelineLoaderV2;
import org.apache.hudi.common.table.timeline.versioning.v2.ArchivedTimelineV2;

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

    /** Others' commits may have pushed it into the archive. */
    static Optional<Stamp> newestOf(String writer, HoodieTableMetaClient stored) throws IOException {
        Predicate<Stamp> own = stamp -> stamp.writer().equals(writer);
        return onTimeline(stored, own).or(() -> inArchive(stored, own));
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

    /** The archive may be too large for memory, and its loader reads its files in parallel and in no order. */
    private static Optional<Stamp> inArchive(HoodieTableMetaClient stored, Predicate<Stamp> wanted) {
        NavigableMap<String, Stamp> newest = new ConcurrentSkipListMap<>();
        new ArchivedTimelineLoaderV2()
                .loadInstants(
                        stored,
                        null,
                        HoodieArchivedTimeline.LoadMode.METADATA,
                        commit -> stored.getCommitActionType()
                                .equals(commit.get(ArchivedTimelineV2.ACTION_ARCHIVED_META_FIELD)
                                        .toString()),
                        (time, commit) -> in(metadataOf(commit)).filter(wanted).ifPresent(stamp -> {
                            newest.put(time, stamp);
                            newest.headMap(newest.lastKey()).clear();
                        }));
        return Optional.ofNullable(newest.lastEntry()).map(Map.Entry::getValue);
    }

    private static Map<String, String> metadataOf(GenericRecord archived) {
        ByteBuffer avro = (ByteBuffer) archived.get(ArchivedTimelineV2.METADATA_ARCHIVED_META_FIELD);
        if (avro == null || !avro.hasRemaining()) {
            return Map.of();
        }
        try {
            HoodieCommitMetadata metadata = TimelineMetadataUtils.deserializeAvroMetadata(
                    new ByteBufferInputStream(List.of(avro)), HoodieCommitMetadata.class);
            return requireNonNullElse(metadata.getExtraMetadata(), Map.of());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Optional<Stamp> in(Map<String, String> metadata) {
        return Optional.ofNullable(metadata.get(KEY)).map(json -> StateJson.read(json, Stamp.class));
    }
}
