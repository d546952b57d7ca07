package dev.tailrace.connector.mysql.binlog;

import dev.tailrace.connector.mysql.schema.Effect;
import dev.tailrace.connector.mysql.schema.StatementEffects;
import dev.tailrace.connector.mysql.server.MySqlServer;
import dev.tailrace.connector.mysql.server.Session;
import dev.tailrace.connector.mysql.server.TableName;
import dev.tailrace.connector.mysql.value.Charsets;
import java.nio.file.Path;
import java.util.List;

/**
 * A server's binlog, as the reader of one table uses it.
 *
 * @param serverId the {@code server_id} of the server that the session is on
 * @param table in lower case if the server folds names
 * @param declared a script's columns; empty in table mode
 */
public record Binlog(
        MySqlServer server,
        Session session,
        long serverId,
        Charsets charsets,
        TableName table,
        boolean foldsNames,
        List<String> declared,
        Path spoolDirectory) {
    public static Binlog of(
            MySqlServer server, Session session, TableName table, List<String> declared, Path spoolDirectory) {
        boolean foldsNames = !session.value("SELECT @@lower_case_table_names").equals("0");
        return new Binlog(
                server,
                session,
                Long.parseLong(session.value("SELECT @@server_id")),
                new Charsets(session),
                foldsNames ? table.inLowerCase() : table,
                foldsNames,
                declared,
                spoolDirectory);
    }

    public BinlogFiles files() {
        return new BinlogFiles(session);
    }

    TableName folded(TableName name) {
        return foldsNames ? name.inLowerCase() : name;
    }

    List<Effect> effectsOf(Event statement) {
        Query query = Query.of(statement);
        return StatementEffects.of(query.tokens(charsets), query.database(), this::folded);
    }
}
