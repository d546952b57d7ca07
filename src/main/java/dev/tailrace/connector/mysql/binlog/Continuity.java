package dev.tailrace.connector.mysql.binlog;

import dev.tailrace.connector.mysql.binlog.BinlogFiles.File;
import dev.tailrace.connector.mysql.server.Session;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.ProblemException;
import java.util.List;
import java.util.Optional;

/** Finds a place that was read before in the log as it is now, or says why reading cannot go on from there. */
public final class Continuity {
    private final BinlogFiles log;

    public Continuity(Session session) {
        this.log = new BinlogFiles(session);
    }

    /** Where this server has the position: at the same place, or else by its GTIDs. */
    public Position locate(Position saved) {
        String server = log.serverUuid();
        List<File> files = log.list();
        boolean same = server.equals(saved.server());
        if (same
                && files.stream().anyMatch(file -> file.name().equals(saved.file()) && file.size() >= saved.offset())) {
            return saved;
        }
        if (same
                && !saved.file().isEmpty()
                && Position.number(saved.file()) >= Position.number(files.get(0).name())) {
            throw cutOff(saved);
        }
        Gtids read = saved.gtids();
        Optional<Gtids> executed = log.executed();
        if (read == null || (read.isEmpty() && !saved.file().isEmpty()) || executed.isEmpty()) {
            throw same
                    ? purged(saved, files)
                    : replaced("without GTIDs there is no telling where %s is in its log".formatted(saved));
        }
        if (!read.isWithin(executed.get())) {
            throw replaced("it lacks transactions that were already read");
        }
        if (!log.purged().isWithin(read)) {
            throw purged(saved, files);
        }
        return new Position(server, "", 0, 0, read, saved.millis());
    }

    /** Where this server has the bookmark, with the transaction of which some rows are already published. */
    Position locate(Bookmark saved) {
        Position start = locate(saved.position());
        String partial = saved.partialGtid();
        if (saved.rowsDone() > 0 && !start.file().isEmpty()) {
            checkStillReaches(start.at(start.offset() + 1));
        } else if (partial != null
                && log.executed().filter(Gtids.parse(partial)::isWithin).isEmpty()) {
            throw replaced("it lacks a transaction that was read in part");
        }
        return start;
    }

    /** A reset tells no reader. It would wait at its old offset, and then go on in the next file. */
    void checkStillReaches(Position read) {
        List<File> files = log.list();
        if (Position.number(read.file())
                        > Position.number(files.get(files.size() - 1).name())
                || files.stream().anyMatch(file -> file.name().equals(read.file()) && file.size() < read.offset())) {
            throw cutOff(read);
        }
    }

    /** The server reads a deleted file to its end, and by then a new one of that name may be as long. */
    void checkFileLeft(Position read, Binlog binlog) {
        checkStillReaches(read);
        long created;
        try {
            created = Scan.head(binlog, read.file()).fileCreated();
        } catch (ProblemException e) {
            // A file that was read to its end may be purged at any moment.
            if (log.list().stream().noneMatch(file -> file.name().equals(read.file()))) {
                return;
            }
            throw e;
        }
        checkSameFile(read, created);
    }

    static void checkSameFile(Position read, long fileCreated) {
        if (read.fileCreated() != 0 && read.fileCreated() != fileCreated) {
            throw ErrorCode.BINLOG_GONE.needingRepair(
                    "MySQL's %s is not the file that was read before; its binlog was reset".formatted(read.file()));
        }
    }

    private static ProblemException cutOff(Position read) {
        return ErrorCode.BINLOG_GONE.needingRepair(
                "MySQL's binlog no longer reaches %s; it was reset, cut short by a crash, or restored from a backup"
                        .formatted(read));
    }

    private static ProblemException purged(Position saved, List<File> files) {
        return ErrorCode.BINLOG_GONE.needingRepair(
                "MySQL has purged the binlog at %s; its oldest file is %s"
                        .formatted(saved, files.get(0).name()),
                repair -> repair + "; raise binlog_expire_logs_seconds to survive longer pauses");
    }

    private static ProblemException replaced(String why) {
        return ErrorCode.SERVER_REPLACED.needingRepair(
                "this is not the MySQL server that was read before, and " + why,
                repair -> "point the host name at the old server or a replica that has caught up, and resume; or "
                        + repair);
    }
}
