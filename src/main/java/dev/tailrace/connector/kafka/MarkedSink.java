package dev.tailrace.connector.kafka;

import jakarta.ws.rs.core.Context;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.api.connector.sink2.CommitterInitContext;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.connector.kafka.sink.KafkaCommittable;
import org.apache.flink.connector.kafka.sink.KafkaWriterState;
import org.apache.flink.connector.kafka.sink.TwoPhaseCommittingStatefulSink;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessage;
import org.apache.flink.streaming.api.connector.sink2.SupportsPostCommitTopology;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.IOUtils;

/** The stock exactly-once sink, which also knows whether the topic is where its state says. */
record MarkedSink(OwnedSink kafka, String prefix, ProgressMarkers markers)
        implements TwoPhaseCommittingStatefulSink<RowData, Marked<KafkaWriterState>, Marked<KafkaCommittable>>,
                SupportsPostCommitTopology<Marked<KafkaCommittable>> {
    @Override
    public PrecommittingStatefulSinkWriter<RowData, Marked<KafkaWriterState>, Marked<KafkaCommittable>> createWriter(
            WriterInitContext context) throws IOException {
        return restoreWriter(context, List.of());
    }

    @Override
    public PrecommittingStatefulSinkWriter<RowData, Marked<KafkaWriterState>, Marked<KafkaCommittable>> restoreWriter(
            WriterInitContext context, Collection<Marked<KafkaWriterState>> state) throws IOException {
        OwnedSink.Writer writer =
                kafka.restoreWriter(context, state.stream().map(Marked::stock).toList());
        try {
            writer.closeStockAdmin();
            return new Writer(
                    writer,
                    new WriterProgress(
                            markers,
                            writer.firstTopic(),
                            prefix,
                            context.getTaskInfo().getIndexOfThisSubtask(),
                            Optional.of(state.stream().map(Marked::marker).toList())
                                    .filter(saved ->
                                            context.getRestoredCheckpointId().isPresent())));
        } catch (RuntimeException e) {
            IOUtils.closeQuietly(writer);
            throw e;
        }
    }

    @Override
    public Committer<Marked<KafkaCommittable>> createCommitter(CommitterInitContext context) {
        return new MarkedCommitter(kafka.createCommitter(context), markers, context.getRestoredCheckpointId());
    }

    @Override
    public SimpleVersionedSerializer<Marked<KafkaCommittable>> getCommittableSerializer() {
        return new Marked.Serializer<>(kafka.getCommittableSerializer());
    }

    @Override
    public SimpleVersionedSerializer<Marked<KafkaWriterState>> getWriterStateSerializer() {
        return new Marked.Serializer<>(kafka.getWriterStateSerializer());
    }

    @Override
    @SuppressWarnings({"unchecked", "rawtypes"}) // It only keeps the writer and the committer in one slot.
    public void addPostCommitTopology(DataStream<CommittableMessage<Marked<KafkaCommittable>>> committed) {
        kafka.addPostCommitTopology((DataStream) committed);
    }

    private static final class Writer
            implements PrecommittingStatefulSinkWriter<RowData, Marked<KafkaWriterState>, Marked<KafkaCommittable>> {
        private final OwnedSink.Writer stock;
        private final WriterProgress progress;
        private long rowsMarked;

        Writer(OwnedSink.Writer stock, WriterProgress progress) {
            this.stock = stock;
            this.progress = progress;
        }

        @Override
        public void write(RowData row, Context context) throws IOException, InterruptedException {
            stock.write(row, context);
        }

        @Override
        public void flush(boolean endOfInput) throws IOException, InterruptedException {
            stock.flush(endOfInput);
        }

        @Override
        public Collection<Marked<KafkaCommittable>> prepareCommit() throws IOException, InterruptedException {
            if (stock.rows() == rowsMarked) {
                progress.checkWhileIdle();
            } else {
                progress.advance(stock.rows() - rowsMarked);
                rowsMarked = stock.rows();
            }
            List<Marked<KafkaCommittable>> transactions = new ArrayList<>();
            for (KafkaCommittable transaction : stock.prepareCommit()) {
                progress.mark(transaction);
                transactions.add(new Marked<>(transaction, progress.last()));
            }
            return transactions;
        }

        @Override
        public List<Marked<KafkaWriterState>> snapshotState(long checkpointId) throws IOException {
            return stock.snapshotState(checkpointId).stream()
                    .map(state -> new Marked<>(state, progress.last()))
                    .toList();
        }

        @Override
        public void close() throws Exception {
            stock.close();
        }
    }
}
