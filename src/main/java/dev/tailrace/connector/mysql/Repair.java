package dev.tailrace.connector.mysql;

import dev.tailrace.connector.change.Origin;
import dev.tailrace.connector.compare.Comparison;
import dev.tailrace.connector.compare.KeyedDiff.Difference;
import dev.tailrace.connector.mysql.report.CaptureReporter;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.table.data.RowData;

/** A reconciliation inside the job, whose differences go out as inserts, updates and deletes. */
final class Repair implements Reconciliation.Listener {
    private final String id;
    private final CaptureReporter reporter;
    private Comparison mended = Comparison.SAME;

    Repair(String id, CaptureReporter reporter) {
        this.id = id;
        this.reporter = reporter;
        reporter.repairing(id, mended);
    }

    @Override
    public void differs(Difference difference, RowFormat.Copy copy, Origin origin, SourceOutput<RowData> output) {
        Origin change = new Origin(
                origin.database(), origin.table(), false, origin.epochMillis(), origin.file(), origin.position(), null);
        try {
            copy.mend(difference.key(), difference.held(), difference.wanted(), change, output);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        mended = mended.plus(difference.key(), difference.held() != null, difference.wanted() != null);
        reporter.repairing(id, mended);
    }
}
