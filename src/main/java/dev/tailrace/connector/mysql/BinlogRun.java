package dev.tailrace.connector.mysql;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterators;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import com.google.common.primitives.Ints;
import dev.tailrace.connector.mysql.binlog.BinlogStream;
import dev.tailrace.connector.mysql.binlog.Bookmark;
import dev.tailrace.connector.mysql.binlog.LoggedRows;
import dev.tailrace.connector.mysql.binlog.Position;
import dev.tailrace.connector.mysql.binlog.RowChange;
import dev.tailrace.connector.mysql.binlog.StartupSearch;
import dev.tailrace.connector.mysql.report.BacklogEnd;
import dev.tailrace.connector.mysql.schema.TableSchema;
import dev.tailrace.connector.mysql.schema.TableState;
import dev.tailrace.connector.mysql.snapshot.HandOver;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.ProblemException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.cdc.connectors.mysql.source.offset.BinlogOffset;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlBinlogSplit;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlSplit;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** Emits the binlog's changes, and keeps the bookmark exactly behind the last one that was emitted. */
final class BinlogRun implements SplitRun {
    private static final int ROWS_PER_STEP = 500;
    private static final int BYTES_PER_STEP = 1 << 20;
    private static final long CAUGHT_UP_MILLIS = 2000;

    /** A change that waits for MySQL to say whether the snapshot holds it. */
    private record Held(RowChange change, LoggedRows event) {}

    private final ReaderResources resources;
    private final MySqlBinlogSplit split;
    private final HandOver handOver;
    private final Throttle throttle;
    private final BacklogEnd backlog;
    private final List<Held> held = new ArrayList<>();
    private final CheckpointWatch checkpoints = new CheckpointWatch();
    private @Nullable BinlogStream stream;
    private @Nullable Bookmark bookmark;

    /** Of the transaction at hand, emitted now or before a restart; negative between transactions. */
    private long rowsSeen = -1;

    private @Nullable LoggedRows event;
    private Iterator<RowChange> changes = Collections.emptyIterator();
    /** The first event after the table has drifted from its topic, while the topic is being folded. */
    private @Nullable LoggedRows awaitingFold;

    private boolean mayNeedFold;
    private long loggedMillis;
    private boolean throttled;
    private @Nullable ProblemException fault;

    BinlogRun(ReaderResources resources, MySqlBinlogSplit split) {
        this.resources = resources;
        this.split = split;
        this.backlog = resources.reporter().backlog();
        this.throttle = resources.binlogThrottle();
        this.mayNeedFold = resources.spec().copy() != null;
        this.handOver = new HandOver(split, resources.binlog().session());
        this.bookmark = Bookmark.isIn(split.getStartingOffset()) ? Bookmark.of(split.getStartingOffset()) : null;
    }

    @Override
    public InputStatus step(SourceOutput<RowData> output) {
        if (fault != null) {
            // What came before the fault is right, so it is committed first.
            if (checkpoints.completedSinceReset() > 1) {
                throw fault;
            }
            return InputStatus.NOTHING_AVAILABLE;
        }
        if (stream == null) {
            if (bookmark != null && resources.finishReconciling(bookmark, output)) {
                return InputStatus.MORE_AVAILABLE;
            }
            resources.stopReconciling();
            return connect() ? InputStatus.MORE_AVAILABLE : InputStatus.NOTHING_AVAILABLE;
        }
        if (awaitingFold != null) {
            // Only a checkpoint brings all that was emitted into the topic.
            if (checkpoints.completedSinceReset() == 0) {
                return InputStatus.NOTHING_AVAILABLE;
            }
            if (resources.foldPublished()) {
                return InputStatus.MORE_AVAILABLE;
            }
        }
        try {
            if (awaitingFold != null) {
                take(awaitingFold, output);
                awaitingFold = null;
            }
            InputStatus status = drain(stream, output);
            release(output);
            return status;
        } catch (ProblemException e) {
            // With changes held back, the bookmark is ahead of what was emitted.
            if (e.gravest().code().isTransient() || !held.isEmpty()) {
                throw e;
            }
            fault = e;
            awaitCheckpoint();
            return InputStatus.NOTHING_AVAILABLE;
        }
    }

    @Override
    public CompletableFuture<Void> available() {
        return stream == null || fault != null || awaitingFold != null || throttled
                ? SplitRun.super.available()
                : stream.available();
    }

    @Override
    public MySqlSplit state(long checkpointId) {
        if (bookmark == null) {
            return split;
        }
        if (stream != null) {
            checkpoints.taken(checkpointId);
            backlog.checkpointed();
        }
        resources.reporter().saved(bookmark);
        return handOver.splitAt(bookmark);
    }

    @Override
    public void checkpointCompleted(long checkpointId) {
        checkpoints.completed(checkpointId);
        // Until its position is in a checkpoint, a kill would make `latest-offset` start anew, behind a gap.
        if (fault == null && checkpoints.completedSinceReset() > 0) {
            resources.reporter().streaming();
            resources.reporter().awaitCheckpoint(false);
        }
    }

    @Override
    public void close() {
        if (stream != null) {
            stream.close();
        }
    }

    private void awaitCheckpoint() {
        checkpoints.reset();
        resources.reporter().awaitCheckpoint(true);
    }

    private boolean connect() {
        if (bookmark == null) {
            bookmark = new StartupSearch(resources.binlog())
                    .find(split.getStartingOffset())
                    .orElse(null);
            resources.noteView(bookmark != null);
        }
        if (bookmark != null) {
            resources.view().close();
            bookmark = resources.upgraded(bookmark);
            BinlogOffset end = split.getEndingOffset();
            stream = new BinlogStream(
                    resources.binlog(),
                    resources.spec().replicaId(),
                    bookmark,
                    Bookmark.isIn(end) ? Bookmark.of(end).position() : null);
            resources.reporter().awaitCheckpoint(true);
        }
        return stream != null;
    }

    private InputStatus drain(BinlogStream from, SourceOutput<RowData> output) {
        int allowed = throttle.allow(ROWS_PER_STEP);
        int bytes = 0;
        throttled = false;
        for (int left = allowed; left > 0 && bytes < BYTES_PER_STEP; ) {
            if (changes.hasNext()) {
                int rows = emit(requireNonNull(event), left, output);
                throttle.spend(rows);
                left -= rows;
                continue;
            }
            // The last event may be large, and so may the next.
            event = null;
            changes = Collections.emptyIterator();
            BinlogStream.Step step = from.poll();
            if (step instanceof BinlogStream.Rows next) {
                if (mayNeedFold && next.rows().drift().outdatesMessages()) {
                    mayNeedFold = false;
                    awaitingFold = next.rows();
                    resources.reporter().caughtUp(TableState.Drift.NONE);
                    awaitCheckpoint();
                    return InputStatus.NOTHING_AVAILABLE;
                }
                take(next.rows(), output);
                bytes += next.rows().bytes();
            } else if (step instanceof BinlogStream.Reached reached) {
                reach(reached, output);
            } else if (step instanceof BinlogStream.Broke broke) {
                release(output);
                throw broke.failure();
            } else if (step == null) {
                backlog.ranDry();
                noteCaughtUp();
                return InputStatus.NOTHING_AVAILABLE;
            } else {
                checkNoDrift();
                return InputStatus.END_OF_INPUT;
            }
        }
        throttled = allowed < ROWS_PER_STEP;
        return throttled ? InputStatus.NOTHING_AVAILABLE : InputStatus.MORE_AVAILABLE;
    }

    private void noteCaughtUp() {
        if (System.currentTimeMillis() - loggedMillis < CAUGHT_UP_MILLIS) {
            resources.reporter().caughtUp(requireNonNull(bookmark).table().drift());
        }
    }

    /** Once the job has finished, nothing would repair it. */
    private void checkNoDrift() {
        TableState.Drift drift = requireNonNull(bookmark).table().drift();
        if (drift == TableState.Drift.RESHAPED) {
            throw ErrorCode.TABLE_CHANGED.loss("the table's columns changed during the snapshot", true);
        }
        drift.asFault().ifPresent(problem -> {
            throw problem.toException();
        });
    }

    private void take(LoggedRows next, SourceOutput<RowData> output) {
        Bookmark last = requireNonNull(bookmark);
        if (rowsSeen < 0) {
            if (last.partialGtid() != null
                    && !last.partialGtid().equals(next.origin().gtid())) {
                throw ErrorCode.SERVER_REPLACED.needingRepair(
                        "this server has the half-read transaction %s at another place in its log"
                                .formatted(last.partialGtid()));
            }
            rowsSeen = 0;
            passChunks(next.before().position(), output);
        }
        event = next;
        backlog.moreRows();
        changes = next.decode(resources.emitter(next.schema()).wanted()).iterator();
        rowsSeen += Iterators.advance(changes, Ints.saturatedCast(Math.max(0, last.rowsDone() - rowsSeen)));
    }

    /** Returns how many changes of the event it emitted. */
    private int emit(LoggedRows from, int most, SourceOutput<RowData> output) {
        Emitter emitter = resources.emitter(from.schema());
        int rows = 0;
        try {
            for (; rows < most && changes.hasNext(); rows++) {
                emitOrHold(emitter, changes.next(), from, output);
            }
        } finally {
            rowsSeen += rows;
            bookmark = new Bookmark(
                    from.before().position(),
                    from.before().table(),
                    rowsSeen,
                    rowsSeen == 0 ? null : from.origin().gtid());
        }
        return rows;
    }

    private void reach(BinlogStream.Reached reached, SourceOutput<RowData> output) {
        Bookmark last = requireNonNull(bookmark);
        Bookmark next = reached.bookmark();
        passChunks(next.position(), output);
        // What is done of a transaction stays noted until that transaction has come.
        bookmark =
                rowsSeen < 0 ? new Bookmark(next.position(), next.table(), last.rowsDone(), last.partialGtid()) : next;
        rowsSeen = -1;
        loggedMillis = reached.localMillis();
        resources.reporter().readUpTo(loggedMillis == 0 ? 0 : loggedMillis - reached.delayMillis());
        if (reached.retentionSeconds() >= 0) {
            resources.reporter().retention(reached.retentionSeconds());
        }
    }

    private void emitOrHold(Emitter emitter, RowChange change, LoggedRows from, SourceOutput<RowData> output) {
        if (handOver.isOver()) {
            emitter.emit(change.before(), change.after(), from.origin(), output);
            return;
        }
        if (!held.isEmpty() && !emitter.isFor(held.get(0).event().schema())) {
            release(output);
        }
        held.add(new Held(change, from));
    }

    private void passChunks(Position position, SourceOutput<RowData> output) {
        if (handOver.passesAChunkAt(position)) {
            release(output);
            handOver.moveTo(position);
        }
    }

    private void release(SourceOutput<RowData> output) {
        if (!held.isEmpty()) {
            TableSchema schema = held.get(0).event().schema();
            Emitter emitter = resources.emitter(schema);
            Streams.forEachPair(
                    handOver.filter(Lists.transform(held, Held::change), schema.keyPositions()).stream(),
                    held.stream(),
                    (change, from) -> emitter.emit(
                            change.before(), change.after(), from.event().origin(), output));
            held.clear();
        }
    }
}
