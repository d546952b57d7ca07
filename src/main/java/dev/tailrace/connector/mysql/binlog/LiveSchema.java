package dev.tailrace.connector.mysql.binlog;

import com.google.common.collect.Lists;
import dev.tailrace.connector.mysql.schema.Alteration;
import dev.tailrace.connector.mysql.schema.Effect;
import dev.tailrace.connector.mysql.schema.TableDefinition;
import dev.tailrace.connector.mysql.schema.TableSchema;
import dev.tailrace.connector.mysql.server.TableName;
import dev.tailrace.problem.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Finds the captured table's schema at an earlier position: today's, with the statements since then undone. */
final class LiveSchema {
    private record Logged(Position at, Effect effect) {}

    private LiveSchema() {}

    static TableSchema at(Binlog binlog, Position position) {
        while (true) {
            Position before = binlog.files().end();
            TableSchema schema =
                    TableDefinition.read(binlog.session(), binlog.table()).schema(binlog.table());
            List<Logged> since = ddlBetween(binlog, position, binlog.files().end());
            // Of a statement that ran while the definition was read, there is no telling whether it is in it.
            if (since.stream().allMatch(logged -> logged.at().isBefore(before))) {
                for (Logged logged : Lists.reverse(since)) {
                    schema = undo(logged, schema, binlog.table(), position);
                }
                return schema;
            }
        }
    }

    private static List<Logged> ddlBetween(Binlog binlog, Position from, Position to) {
        List<Logged> found = new ArrayList<>();
        Scan.read(binlog, from, to, transaction -> {
            try (Spool events = transaction.events()) {
                events.forEach(event -> binlog.effectsOf(event).stream()
                        .filter(effect -> effect.touches(binlog.table()))
                        .filter(effect -> effect instanceof Alteration
                                || effect instanceof Effect.Renamed
                                || effect instanceof Effect.Dropped)
                        .forEach(effect -> found.add(new Logged(transaction.start(), effect))));
            }
        });
        return found;
    }

    private static TableSchema undo(Logged logged, TableSchema later, TableName table, Position needed) {
        Optional<TableSchema> earlier =
                logged.effect() instanceof Alteration alteration ? alteration.undo(later) : Optional.empty();
        return earlier.orElseThrow(() -> ErrorCode.SCHEMA_UNKNOWN.needingRepair(
                "the columns that %s had at %s cannot be known: the binlog does not name them, and the statement at %s has replaced them"
                        .formatted(table, needed, logged.at()),
                repair -> repair + "; for a first start, choose a position behind that statement"));
    }
}
