package dev.tailrace.connector.mysql;

import static java.util.Objects.requireNonNull;

import dev.tailrace.connector.change.Origin;
import dev.tailrace.connector.compare.JsonRows;
import dev.tailrace.connector.compare.KeyedDiff;
import dev.tailrace.connector.compare.KeyedDiff.Difference;
import dev.tailrace.connector.compare.TopicRows;
import dev.tailrace.connector.kafka.TopicCopy;
import dev.tailrace.connector.mysql.schema.TableSchema;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** Holds a snapshot's rows against the topic that copies the table, and passes on only what differs. */
final class Reconciliation implements AutoCloseable {
    interface Listener {
        void differs(Difference difference, RowFormat.Copy copy, Origin origin, SourceOutput<RowData> output);
    }

    private final RowFormat format;
    private final TopicCopy topic;
    private final TopicRows messages;
    private final KeyedDiff diff;
    private final Listener listener;
    private byte @Nullable [] newestKey;

    Reconciliation(
            RowFormat format, TopicCopy topic, Path directory, boolean awaitsOpenTransactions, Listener listener) {
        this.format = format;
        this.topic = topic;
        this.listener = listener;
        this.messages = new TopicRows(topic, directory);
        this.diff = new KeyedDiff(directory, JsonRows::agree);
        messages.aimAtEnd(awaitsOpenTransactions);
    }

    TopicRows messages() {
        return messages;
    }

    /** Folds some more of the topic, and returns whether there is more. */
    boolean foldMore() {
        return messages.read((key, row) -> {
            diff.fold(key, row);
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
        return (none, row, origin, output) -> diff.offer(copy.key(requireNonNull(row)), copy.json(row))
                .ifPresent(difference -> listener.differs(difference, copy, origin, output));
    }

    /** After the snapshot: passes on some of the rows that only one side has, and returns whether there are more. */
    boolean passOnUnmatched(TableSchema schema, Origin origin, SourceOutput<RowData> output) {
        RowFormat.Copy copy = format.copy(schema, topic);
        return diff.passOnUnmatched(difference -> listener.differs(difference, copy, origin, output));
    }

    @Override
    public void close() {
        messages.close();
        diff.close();
    }
}
