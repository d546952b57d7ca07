package dev.tailrace.connector.mysql.binlog;

import com.google.common.base.CharMatcher;
import com.google.common.util.concurrent.Uninterruptibles;
import com.mysql.cj.MysqlConnection;
import dev.tailrace.connector.mysql.server.Session;
import dev.tailrace.problem.ErrorCode;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** What a server says of its binlog over JDBC. */
public final class BinlogFiles {
    private static final Duration LONGEST_SETTLING = Duration.ofSeconds(2);
    private static final int MOST_EVENTS_COUNTED = 2000;

    /** The column of SHOW REPLICA STATUS, whose name depends on the version. */
    private static final int SECONDS_BEHIND = 32;

    record File(String name, long size) {}

    private final Session session;

    public BinlogFiles(Session session) {
        this.session = session;
    }

    /** File, offset, and the databases that the log is limited to and those that it leaves out. */
    public List<String> status() {
        return session.rows(isAtLeast(8, 2, 0) ? "SHOW BINARY LOG STATUS" : "SHOW MASTER STATUS").stream()
                .findFirst()
                .orElseThrow(() -> ErrorCode.MYSQL_UNSUITABLE.failure(
                        "MySQL keeps no binary log", "remove skip-log-bin from its configuration, and restart it"));
    }

    String oldest() {
        return session.value("SHOW BINLOG EVENTS LIMIT 1");
    }

    /** Zero if it is set to keep them for ever. */
    long configuredRetentionSeconds() {
        return Long.parseLong(session.value("SELECT @@binlog_expire_logs_seconds"));
    }

    /** For each server that this one is a replica of. One is empty while replication from it has stopped. */
    List<OptionalLong> secondsBehindSources() {
        String sql = isAtLeast(8, 0, 22) ? "SHOW REPLICA STATUS" : "SHOW SLAVE STATUS";
        return session.rows(sql).stream()
                .map(channel -> channel.get(SECONDS_BEHIND))
                .map(seconds -> seconds.isEmpty() ? OptionalLong.empty() : OptionalLong.of(Long.parseLong(seconds)))
                .toList();
    }

    boolean isReadOnly() {
        return session.value("SELECT @@read_only").equals("1");
    }

    private boolean isAtLeast(int major, int minor, int patch) {
        return session.call(connection ->
                connection.unwrap(MysqlConnection.class).getSession().versionMeetsMinimum(major, minor, patch));
    }

    List<File> list() {
        return session.rows("SHOW BINARY LOGS").stream()
                .map(row -> new File(row.get(0), Long.parseLong(row.get(1))))
                .toList();
    }

    String serverUuid() {
        return session.value("SELECT @@server_uuid");
    }

    long serverMillis() {
        return Long.parseLong(session.value("SELECT ROUND(UNIX_TIMESTAMP(NOW(3)) * 1000)"));
    }

    /** Everything that any session can see lies before this. */
    public Position end() {
        long millis = serverMillis();
        List<String> status = status();
        return Position.startOf(serverUuid(), status.get(0))
                .at(Long.parseLong(status.get(1)))
                .asOf(millis);
    }

    /**
     * A position such that every session can see everything before it. The log's end is not one: a transaction is
     * logged first and made visible after a disk write or a replica's answer. Transactions become visible in the order
     * of the log, so this waits until no more are under way than were logged behind the position.
     *
     * <p>Its GTIDs may name visible transactions that lie behind it. Empty if the wait is long; ask again.
     */
    public Optional<Position> visibleEnd() {
        Position end = end();
        long deadline = System.nanoTime() + LONGEST_SETTLING.toNanos();
        for (long behind = 0; underWay() > behind; behind = transactionsBehind(end)) {
            if (System.nanoTime() > deadline) {
                return Optional.empty();
            }
            Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(1));
        }
        return Optional.of(end.knowing(executed().orElse(null)));
    }

    /** Empty unless every transaction gets a GTID. */
    Optional<Gtids> executed() {
        List<String> row = session.rows("SELECT @@global.gtid_mode, @@global.gtid_executed")
                .get(0);
        return row.get(0).equals("ON") ? Optional.of(Gtids.parse(row.get(1))) : Optional.empty();
    }

    Gtids purged() {
        return Gtids.parse(session.value("SELECT @@global.gtid_purged"));
    }

    /** A transaction owns its GTID, or counts as anonymous, from before it is logged until it is visible. */
    private long underWay() {
        return CharMatcher.is('#').countIn(session.value("SELECT @@global.gtid_owned"))
                + Long.parseLong(session.rows("SHOW GLOBAL STATUS LIKE 'Ongoing_anonymous_transaction_count'")
                        .get(0)
                        .get(1));
    }

    private long transactionsBehind(Position position) {
        return session
                .rows(
                        "SHOW BINLOG EVENTS IN ? FROM %d LIMIT %d".formatted(position.offset(), MOST_EVENTS_COUNTED),
                        position.file())
                .stream()
                .filter(event -> event.get(2).contains("Gtid"))
                .count();
    }
}
