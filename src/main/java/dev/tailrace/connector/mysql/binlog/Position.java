package dev.tailrace.connector.mysql.binlog;

import dev.tailrace.problem.ErrorCode;
import org.jspecify.annotations.Nullable;

/**
 * A place between two transactions of a server's binlog.
 *
 * @param server its UUID
 * @param file empty if only the GTIDs say where this is
 * @param fileCreated tells the file from a later one of the same name; zero if not known
 * @param gtids all transactions before this place; null where they have no GTIDs
 * @param millis when the log had come this far, by the server's clock
 */
public record Position(
        String server,
        String file,
        long fileCreated,
        long offset,
        @Nullable Gtids gtids,
        long millis) {
    static final long FIRST_EVENT = 4;

    static Position startOf(String server, String file) {
        return new Position(server, file, 0, FIRST_EVENT, null, 0);
    }

    public boolean isBefore(Position other) {
        if (isInOneLogWith(other)) {
            return file.equals(other.file) ? offset < other.offset : number(file) < number(other.file);
        }
        if (gtids != null && other.gtids != null) {
            boolean reached = other.gtids.isWithin(gtids);
            if (reached || gtids.isWithin(other.gtids)) {
                return !reached;
            }
        }
        throw ErrorCode.SERVER_REPLACED.needingRepair(
                "the snapshot was read from two servers, and their GTIDs do not say which part came first");
    }

    /** Whether another position is known to be this one or a later. */
    public boolean isReachedAt(Position other) {
        return isInOneLogWith(other)
                ? !other.isBefore(this)
                : gtids != null && other.gtids != null && gtids.isWithin(other.gtids);
    }

    private boolean isInOneLogWith(Position other) {
        return server.equals(other.server) && !file.isEmpty() && !other.file.isEmpty();
    }

    Position at(long nextOffset) {
        return new Position(server, file, fileCreated, nextOffset, gtids, millis);
    }

    public Position knowing(@Nullable Gtids known) {
        return new Position(server, file, fileCreated, offset, known, millis);
    }

    Position asOf(long time) {
        return new Position(server, file, fileCreated, offset, gtids, time);
    }

    static long number(String file) {
        return Long.parseLong(file.substring(file.lastIndexOf('.') + 1));
    }

    @Override
    public String toString() {
        return file.isEmpty() ? String.valueOf(gtids) : file + ":" + offset;
    }
}
