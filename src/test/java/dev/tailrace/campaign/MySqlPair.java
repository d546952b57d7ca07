package dev.tailrace.campaign;

import dev.tailrace.testbed.MySql;
import dev.tailrace.testbed.Proxy;
import dev.tailrace.testbed.Scratch;
import java.io.IOException;
import java.sql.SQLException;

/** A primary and its replica, behind the one address that the services know. */
final class MySqlPair {
    private final Proxy address;
    private volatile MySql primary;
    private MySql replica;

    MySqlPair(Scratch scratch, Proxy address) throws IOException, SQLException {
        this.address = address;
        this.primary = start(scratch, 1);
        this.replica = start(scratch, 2);
        // So that no position means the same on both.
        replica.execute("FLUSH BINARY LOGS");
        replica.follow(primary);
    }

    MySql primary() {
        return primary;
    }

    /** The old primary stays up, so connections to it last until they are cut. */
    void failOver() throws SQLException {
        MySql old = primary;
        old.execute("SET PERSIST super_read_only = ON");
        replica.catchUpWith(old);
        replica.execute(
                "STOP REPLICA",
                "RESET REPLICA ALL",
                "SET PERSIST super_read_only = OFF",
                "SET PERSIST read_only = OFF");
        primary = replica;
        replica = old;
        replica.follow(primary);
        address.leadTo(primary.port());
    }

    /** Returns the replica, which from now on applies nothing, and takes writes as one does that was promoted. */
    MySql holdBackReplica() throws SQLException {
        catchUp();
        replica.execute("STOP REPLICA SQL_THREAD", "SET GLOBAL read_only = OFF");
        return replica;
    }

    void releaseReplica() throws SQLException {
        replica.execute("START REPLICA");
    }

    void catchUp() throws SQLException {
        replica.catchUpWith(primary);
    }

    private static MySql start(Scratch scratch, int id) throws IOException, SQLException {
        return MySql.start(
                scratch,
                "--gtid-mode=ON",
                "--enforce-gtid-consistency=ON",
                "--server-id=" + id,
                "--max-binlog-size=1M");
    }
}
