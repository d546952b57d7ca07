package dev.tailrace.connector.mysql;

import static java.util.Objects.requireNonNull;

import dev.tailrace.connector.Origin;
import dev.tailrace.connector.compare.DiskMap;
import dev.tailrace.connector.compare.JsonRows;
import dev.tailrace.connector.compare.TopicRows;
import dev.tailrace.connector.kafka.TopicCopy;
import dev.tailrace.connector.mysql.schema.TableSchema;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** Holds a snapshot's rows against the folded topic, and passes on only what differs. */
final class Reconciliation implements AutoCloseable {
    private static final int LEFTOVERS_PER_STEP = 1000;

    /** Takes a row that the two sides disagree on. At least one of them has it. */
    interface Listener {
        void differs(
                RowFormat.Copy copy,
                byte[] key,
                byte @Nullable [] published,
                byte @Nullable [] current,
                Origin origin,
                SourceOutput<RowData> output)
                throws IOException;
    }

    private final RowFormat format;
    private final TopicCopy topic;
    private final TopicRows messages;
    private final DiskMap fold;

    /** They go out last: to a reader, a key that goes may be the same as one that comes. */
    private final DiskMap missing;

    private final Listener listener;
    private byte @Nullable [] newestKey;
    private byte @Nullable [] nextExtra = new byte[0];
    private byte @Nullable [] nextMissing = new byte[0];

    Reconciliation(
            RowFormat format, TopicCopy topic, Path directory, boolean awaitsOpenTransactions, Listener listener) {
        this.format = format;
        this.topic = topic;
        this.listener = listener;
        this.messages = new TopicRows(topic);
        this.fold = new DiskMap(directory);
        this.missing = new DiskMap(directory);
        messages.aimAtEnd(awaitsOpenTransactions);
    }

    TopicRows messages() {
        return messages;
    }

    /** Folds some more of the topic, and returns whether there is more. */
    boolean foldMore() {
        return messages.read((key, row) -> {
            fold.set(key, row);
            newestKey = row == null ? newestKey : key;
        });
    }

    /** Message keys keep the names that their columns had before a rename, and only the topic still knows those. */
    TableSchema labelled(TableSchema schema) {
        List<String> labels = newestKey == null ? List.of() : JsonRows.fieldNames(newestKey);
        boolean renamed = labels.size() == schema.key().size()
                && IntStream.range(0, labels.size())
                        .allMatch(index -> schema.indexOf(labels.get(index)) < 0
                                || schema.indexOf(labels.get(index)) == schema.keyPositions()[index]);
        return !renamed
                ? schema
                : new TableSchema(
                        schema.columns(),
                        schema.keyIndex(),
                        IntStream.range(0, labels.size())
                                .mapToObj(index -> new TableSchema.KeyPart(
                                        schema.key().get(index).column(), labels.get(index)))
                                .toList());
    }

    /** Stands in for the format's writer during the snapshot. */
    RowFormat.Writer writer(TableSchema schema) {
        RowFormat.Copy copy = format.copy(schema, topic);
        return (none, row, origin, output) -> {
            byte[] key = copy.key(requireNonNull(row));
            byte[] published = fold.get(key);
            byte[] current = copy.json(row);
            if (published == null) {
                missing.set(key, current);
                return;
            }
            fold.set(key, null);
            if (!JsonRows.agree(published, current)) {
                listener.differs(copy, key, published, current, origin, output);
            }
        };
    }

    /** After the snapshot: passes on some of the rows that only one side has, and returns whether there are more. */
    boolean passOnLeftovers(TableSchema schema, Origin origin, SourceOutput<RowData> output) {
        RowFormat.Copy copy = format.copy(schema, topic);
        boolean extra = nextExtra != null;
        BiConsumer<byte[], byte[]> passOn = (key, row) -> {
            try {
                listener.differs(copy, key, extra ? row : null, extra ? null : row, origin, output);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        };
        if (nextExtra != null) {
            nextExtra = fold.scan(nextExtra, LEFTOVERS_PER_STEP, passOn).orElse(null);
        } else {
            nextMissing = missing.scan(requireNonNull(nextMissing), LEFTOVERS_PER_STEP, passOn)
                    .orElse(null);
        }
        return nextMissing != null;
    }

    @Override
    public void close() {
        messages.close();
        fold.close();
        missing.close();
    }
}
