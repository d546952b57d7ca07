package dev.tailrace.connector.hudi;

import static java.util.Objects.requireNonNull;

import dev.tailrace.connector.lake.PartitionPaths;
import dev.tailrace.problem.ErrorCode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.table.data.RowData;
import org.apache.hudi.index.bucket.BucketIdentifier;
import org.jspecify.annotations.Nullable;

/** Sorts changes into the file groups of Hudi's simple bucket index. Their number is fixed, so the files' is bounded. */
final class Buckets {
    record FileGroup(String partition, String fileId) {}

    private final HudiTable table;
    private final RecordKeys keys;
    private final PartitionPaths partitions;
    private final List<String> fileIds;
    private final RowData.@Nullable FieldGetter ordering;

    Buckets(HudiTable table, String orderingColumn) {
        int position = table.type().getFieldIndex(orderingColumn);
        this.table = table;
        this.keys = new RecordKeys(table.type(), table.key());
        this.partitions = new PartitionPaths(table.type(), table.partitionKeys());
        this.fileIds = IntStream.range(0, table.options().get(HudiOptions.BUCKETS))
                .mapToObj(BucketIdentifier::newBucketFileIdForNBCC)
                .toList();
        this.ordering = position < 0
                ? null
                : RowData.createFieldGetter(table.type().getTypeAt(position).copy(true), position);
    }

    /** One change for each record key. */
    Map<FileGroup, Map<String, RowData>> sort(List<RowData> changes) {
        Map<FileGroup, Map<String, RowData>> groups = new HashMap<>();
        for (RowData change : changes) {
            if (ordering != null && ordering.getFieldOrNull(change) == null) {
                throw ErrorCode.VALUE_DOES_NOT_FIT.failure(
                        "a row for %s has NULL in its precombine field `%s`".formatted(table, table.precombine()),
                        "give it a value in the query, with COALESCE");
            }
            List<String> key = keys.values(change);
            groups.computeIfAbsent(
                            new FileGroup(
                                    partitions.of(change),
                                    fileIds.get(BucketIdentifier.getBucketId(key, fileIds.size()))),
                            group -> new HashMap<>())
                    .merge(keys.join(key), change, this::winner);
        }
        return groups;
    }

    @SuppressWarnings("unchecked") // The sink takes only a column whose values can be compared.
    private RowData winner(RowData earlier, RowData later) {
        return ordering != null
                        && requireNonNull((Comparable<Object>) ordering.getFieldOrNull(earlier))
                                        .compareTo(ordering.getFieldOrNull(later))
                                > 0
                ? earlier
                : later;
    }
}
