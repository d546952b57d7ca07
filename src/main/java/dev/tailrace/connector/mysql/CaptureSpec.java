package dev.tailrace.connector.mysql;
import java.io.Serializable;
import java.time.ZoneId;
import dev.tailrace.connector.mysql.server.MySqlServer;
import org.apache.flink.cdc.connectors.mysql.table.StartupOptions;
import dev.tailrace.connector.mysql.server.TableName;

/**
 * The parsed options of a captured table.
 *
 * @param table its name, or a pattern for it
 * @param pageRows the most rows that one query of the snapshot reads
 * @param replicaId the server id under which the binlog is read
 */
record CaptureSpec(MySqlServer server, TableName table, StartupOptions startup, int pageRows, long replicaId, ZoneId zone, boolean closeIdleReaders, RowFormat format)
        implements Serializable {}
