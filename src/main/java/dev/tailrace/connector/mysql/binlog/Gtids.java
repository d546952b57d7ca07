package dev.tailrace.connector.mysql.binlog;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import com.github.shyiko.mysql.binlog.GtidSet;
import com.github.shyiko.mysql.binlog.event.MySqlGtid;
import com.google.common.base.CharMatcher;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * An immutable set of GTIDs. Every transaction makes a new one, so the run of numbers that is growing is kept apart
 * from the rest, and adding to it copies nothing.
 */
public final class Gtids {
    private final GtidSet base;
    private final @Nullable MySqlGtid runStart;
    private final long runEnd;

    private Gtids(GtidSet base, @Nullable MySqlGtid runStart, long runEnd) {
        this.base = base;
        this.runStart = runStart;
        this.runEnd = runEnd;
    }

    @JsonCreator
    public static Gtids parse(String text) {
        return new Gtids(new GtidSet(CharMatcher.whitespace().removeFrom(text)), null, 0);
    }

    boolean contains(MySqlGtid gtid) {
        long number = gtid.getTransactionId();
        if (runStart != null
                && isFrom(gtid, runStart.getServerId(), runStart.getTag())
                && number >= runStart.getTransactionId()
                && number <= runEnd) {
            return true;
        }
        for (GtidSet.UUIDSet source : base.getUUIDSets()) {
            if (isFrom(gtid, source.getServerId(), source.getTag())) {
                return source.getIntervals().stream()
                        .anyMatch(interval -> number >= interval.getStart() && number <= interval.getEnd());
            }
        }
        return false;
    }

    Gtids with(MySqlGtid gtid) {
        boolean extendsRun = runStart != null
                && isFrom(gtid, runStart.getServerId(), runStart.getTag())
                && gtid.getTransactionId() == runEnd + 1;
        return extendsRun ? new Gtids(base, runStart, runEnd + 1) : new Gtids(whole(), gtid, gtid.getTransactionId());
    }

    Gtids union(Gtids other) {
        return isEmpty() ? other : other.isEmpty() ? this : parse(this + "," + other);
    }

    boolean isWithin(Gtids other) {
        return whole().isContainedWithin(other.whole());
    }

    boolean isEmpty() {
        return runStart == null && base.getUUIDSets().isEmpty();
    }

    private GtidSet whole() {
        return runStart == null
                ? base
                : new GtidSet((base.getUUIDSets().isEmpty() ? "" : base + ",") + runStart + "-" + runEnd);
    }

    private static boolean isFrom(MySqlGtid gtid, UUID server, @Nullable String tag) {
        return gtid.getServerId().equals(server) && Objects.equals(gtid.getTag(), tag);
    }

    @Override
    @JsonValue
    public String toString() {
        return whole().toString();
    }
}
