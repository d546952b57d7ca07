package dev.tailrace.connector.mysql;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Stopwatch;
import com.google.common.base.Suppliers;
import dev.tailrace.connector.change.Origin;
import dev.tailrace.connector.compare.TopicRows;
import dev.tailrace.connector.kafka.TopicCopy;
import dev.tailrace.connector.mysql.binlog.Binlog;
import dev.tailrace.connector.mysql.binlog.Bookmark;
import dev.tailrace.connector.mysql.binlog.Position;
import dev.tailrace.connector.mysql.binlog.Retention;
import dev.tailrace.connector.mysql.report.CaptureReporter;
import dev.tailrace.connector.mysql.schema.TableSchema;
import dev.tailrace.connector.mysql.schema.TableState;
import dev.tailrace.connector.mysql.server.Session;
import dev.tailrace.connector.mysql.value.Conversions;
import dev.tailrace.connector.mysql.value.Labels;
import dev.tailrace.problem.ErrorCode;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** What the splits of one reader share: its connections, the emitter for the schema at hand, and a reconciliation. */
final class ReaderResources implements AutoCloseable {
    private static final Duration LONGEST_WITHOUT_VIEW = Duration.ofMinutes(5);

    private final CaptureSpec spec;
    private final CaptureReporter reporter;
    private final Path directory;
    private final Throttle snapshotThrottle;
    private final Throttle binlogThrottle;
    private final Session session;
    private final Session view;
    private final Supplier<Binlog> binlog;
    private final Stopwatch withoutView = Stopwatch.createUnstarted();
    private @Nullable Emitter emitter;
    private @Nullable Reconciliation reconciliation;
    private @Nullable PublishedRows published;

    ReaderResources(
            CaptureSpec spec, MetricGroup metricGroup, Path directory, long rowsPerSecond, int snapshotReaders) {
        this.binlogThrottle = new Throttle((double) rowsPerSecond);
        this.spec = spec;
        this.reporter = new CaptureReporter(metricGroup);
        this.directory = directory;
        this.snapshotThrottle = new Throttle(rowsPerSecond / (double) snapshotReaders);
        this.session = new Session(spec.server());
        this.view = new Session(spec.server());
        this.binlog = Suppliers.memoize(() -> {
            Binlog log = Binlog.of(
                    spec.server(),
                    session,
                    spec.table().resolve(session),
                    spec.format().declaredColumns(),
                    directory);
            reporter.retention(new Retention(log).seconds());
            return log;
        });
    }

    CaptureSpec spec() {
        return spec;
    }

    CaptureReporter reporter() {
        return reporter;
    }

    Throttle binlogThrottle() {
        return binlogThrottle;
    }

    Throttle snapshotThrottle() {
        return snapshotThrottle;
    }

    /** For the snapshot's transactions. */
    Session view() {
        return view;
    }

    /** Checkpoints go on while the source waits for a usable view, so nothing else would show that it is stuck. */
    void noteView(boolean found) {
        if (found) {
            withoutView.reset();
        } else if (!withoutView.isRunning()) {
            withoutView.start();
        } else if (withoutView.elapsed().compareTo(LONGEST_WITHOUT_VIEW) > 0) {
            throw ErrorCode.MYSQL_UNREACHABLE.failure(
                    "for %d minutes the table could not be read at a known place in the binlog"
                            .formatted(LONGEST_WITHOUT_VIEW.toMinutes()),
                    "look for a transaction that is stuck in its commit, or that a replica is still applying");
        }
    }

    Binlog binlog() {
        return binlog.get();
    }

    Emitter emitter(TableSchema schema) {
        if (emitter == null || !emitter.isFor(schema)) {
            RowFormat.Writer writer = reconciliation != null
                    ? reconciliation.writer(schema)
                    : published != null
                            ? published.writer(schema)
                            : spec.format().writer(schema);
            emitter = new Emitter(
                    schema,
                    spec.format(),
                    writer,
                    new Conversions(spec.zone(), new Labels(session, binlog().table())::of),
                    reporter);
        }
        return emitter;
    }

    Origin snapshotOrigin(Position watermark) {
        return new Origin(
                binlog().table().database(),
                binlog().table().table(),
                true,
                watermark.millis(),
                watermark.file(),
                watermark.offset(),
                null);
    }

    /** From here on the snapshot's rows are compared with the topic, and not emitted. */
    Reconciliation reconcile(boolean awaitsOpenTransactions, Reconciliation.Listener listener) {
        reconciliation = new Reconciliation(
                spec.format(), requireNonNull(spec.copy()), directory, awaitsOpenTransactions, listener);
        return reconciliation;
    }

    /** Whether the topic must be folded further before the table may be read. */
    boolean foldMore() {
        return reconciliation != null && reconciliation.foldMore();
    }

    TableSchema labelled(TableSchema schema) {
        return reconciliation == null ? schema : reconciliation.labelled(schema);
    }

    /** One step of what is left when the snapshot has ended. Returns whether there are more. */
    boolean finishReconciling(Bookmark earliest, SourceOutput<RowData> output) {
        return reconciliation != null
                && reconciliation.passOnUnmatched(
                        requireNonNull(earliest.table().schema()), snapshotOrigin(earliest.position()), output);
    }

    /** One step towards changes whose old side comes from the topic. Returns whether there are more. */
    boolean foldPublished() {
        if (published == null) {
            TopicCopy topic = requireNonNull(spec.copy());
            if (topic.whyIncomplete().isPresent()) {
                return false;
            }
            published = new PublishedRows(spec.format(), topic, !spec.startup().isStreamOnly(), directory);
            emitter = null;
        }
        return published.foldMore();
    }

    /** Format version 1 did not note that the columns had changed, so its topic is asked once. */
    Bookmark upgraded(Bookmark saved) {
        TableState table = saved.table();
        if (table.retired() == null) {
            return saved;
        }
        TopicCopy topic = spec.copy();
        TableSchema schema = table.schema();
        boolean reshaped = topic != null
                && schema != null
                && table.published()
                && (!table.retired().isEmpty()
                        || TopicRows.beginsWithOtherColumns(
                                topic,
                                spec.format().declaredColumns().isEmpty()
                                        ? schema.columnNames()
                                        : Set.copyOf(topic.type().getFieldNames())));
        return new Bookmark(saved.position(), table.upgraded(reshaped), saved.rowsDone(), saved.partialGtid());
    }

    void stopReconciling() {
        if (reconciliation != null) {
            reconciliation.close();
            reconciliation = null;
            emitter = null;
        }
    }

    @Override
    public void close() {
        stopReconciling();
        if (published != null) {
            published.close();
        }
        view.close();
        session.close();
    }
}
