package dev.tailrace.connector.mysql;

import dev.tailrace.connector.kafka.TopicCopy;
import dev.tailrace.connector.mysql.server.MySqlServer;
import dev.tailrace.connector.mysql.server.TableName;
import java.io.Serializable;
import java.time.ZoneId;
import org.apache.flink.cdc.connectors.mysql.table.StartupOptions;
import org.jspecify.annotations.Nullable;

/**
 * The parsed options of a captured table.
 *
 * @param table its name, or a pattern for it
 * @param pageRows the most rows that one query of the snapshot reads
 * @param replicaId the server id under which the binlog is read
 * @param copy the topic that copies the table, if one does
 */
record CaptureSpec(
        MySqlServer server,
        TableName table,
        StartupOptions startup,
        int pageRows,
        long replicaId,
        ZoneId zone,
        boolean closeIdleReaders,
        RowFormat format,

        @Nullable TopicCopy copy)
        implements Serializable {}
