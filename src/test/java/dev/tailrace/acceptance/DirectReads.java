package dev.tailrace.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Stopwatch;
import com.google.common.collect.ImmutableMap;
import dev.tailrace.connector.mysql.binlog.Binlog;
import dev.tailrace.connector.mysql.binlog.BinlogStream;
import dev.tailrace.connector.mysql.binlog.Bookmark;
import dev.tailrace.connector.mysql.schema.TableDefinition;
import dev.tailrace.connector.mysql.schema.TableState;
import dev.tailrace.connector.mysql.server.MySqlServer;
import dev.tailrace.connector.mysql.server.Session;
import dev.tailrace.connector.mysql.server.TableName;
import dev.tailrace.testbed.MySql;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** The source's parts on the table {@code t}, with no job around them, for faults that must fall at an exact moment. */
final class DirectReads implements AutoCloseable {
    final MySqlServer server;
    final TableName table;
    final Binlog binlog;

    DirectReads(RealServers servers, int port, Map<String, String> driverProperties) throws IOException {
        server = new MySqlServer(
                MySql.HOST,
                port,
                MySql.USER,
                MySql.PASSWORD,
                ImmutableMap.<String, String>builder()
                        .put("allowPublicKeyRetrieval", "true")
                        .putAll(driverProperties)
                        .buildOrThrow());
        table = new TableName(servers.database, "t");
        binlog = Binlog.of(server, new Session(server), table, List.of(), servers.scratch.directory("spool"));
    }

    Bookmark end() {
        return new Bookmark(
                binlog.files().end(),
                TableState.of(TableDefinition.read(binlog.session(), table).schema(table)));
    }

    /** Up to where the log ends now. */
    BinlogStream streamFrom(Bookmark start) {
        return new BinlogStream(binlog, 99, start, binlog.files().end());
    }

    /** Counts the row events up to the stream's end, or throws what broke it. */
    static int drain(BinlogStream stream) throws Exception {
        try (stream) {
            Stopwatch waited = Stopwatch.createStarted();
            int events = 0;
            for (BinlogStream.Step step = stream.poll(); !(step instanceof BinlogStream.Ended); step = stream.poll()) {
                if (step instanceof BinlogStream.Broke broke) {
                    throw broke.failure();
                } else if (step instanceof BinlogStream.Rows) {
                    events++;
                } else if (step == null) {
                    assertThat(waited.elapsed()).as("the stream ends or breaks").isLessThan(RealServers.PATIENCE);
                    stream.available().get(RealServers.PATIENCE.toSeconds(), TimeUnit.SECONDS);
                }
            }
            return events;
        }
    }

    @Override
    public void close() {
        binlog.session().close();
    }
}
