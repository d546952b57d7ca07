package dev.tailrace.connector.mysql;

import static java.util.Objects.requireNonNullElse;

import dev.tailrace.connector.change.Origin;
import dev.tailrace.connector.compare.DiskMap;
import dev.tailrace.connector.compare.TopicRows;
import dev.tailrace.connector.kafka.TopicCopy;
import dev.tailrace.connector.mysql.schema.TableSchema;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * What the topic holds for each key, while the table has drifted from it. The binlog's old side of a change is then a
 * row that readers were never given, and one that takes it at its word would be wrong for good.
 */
final class PublishedRows implements AutoCloseable {
    private final RowFormat format;
    private final TopicCopy topic;
    private final boolean hasEveryRow;
    private final TopicRows messages;
    private final DiskMap rows;

    /** All that the job has emitted must have reached Kafka, if only in transactions that are still open. */
    PublishedRows(RowFormat format, TopicCopy topic, boolean hasEveryRow, Path directory) {
        this.format = format;
        this.topic = topic;
        this.hasEveryRow = hasEveryRow;
        this.messages = new TopicRows(topic, directory);
        this.rows = new DiskMap(directory);
        messages.aimAtEnd(true);
    }

    /** Folds some more of the topic, and returns whether there is more. */
    boolean foldMore() {
        return messages.read(rows::set);
    }

    /** Stands in for the format's writer, once the topic is folded. */
    RowFormat.Writer writer(TableSchema schema) {
        RowFormat.Copy copy = format.copy(schema, topic);
        RowFormat.Writer asLogged = format.writer(schema);
        return new RowFormat.Writer() {
            @Override
            public void write(
                    @Nullable GenericRowData before,
                    @Nullable GenericRowData after,
                    Origin origin,
                    SourceOutput<RowData> output)
                    throws IOException {
                byte[] key = copy.key(requireNonNullElse(after, before));
                // A script's message key may have more columns than the table's.
                if (before != null && after != null && !Arrays.equals(key, copy.key(before))) {
                    write(before, null, origin, output);
                    write(null, after, origin, output);
                    return;
                }
                byte[] published = rows.get(key);
                byte[] current = after == null ? null : copy.json(after);
                rows.set(key, current);
                if (published == null && !hasEveryRow) {
                    asLogged.write(before, after, origin, output);
                } else if (published != null || current != null) {
                    copy.mend(key, published, current, origin, output);
                }
            }
        };
    }

    @Override
    public void close() {
        messages.close();
        rows.close();
    }
}
