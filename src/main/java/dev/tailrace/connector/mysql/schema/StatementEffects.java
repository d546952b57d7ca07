package dev.tailrace.connector.mysql.schema;

import dev.tailrace.connector.mysql.server.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * Finds the tables that a logged statement changes. It reads only as far as it must, so syntax that is newer than this
 * release matters only inside the column clauses of the captured table.
 */
public final class StatementEffects {
    private final Tokens sql;
    private final String database;
    private final UnaryOperator<TableName> fold;
    private final List<Effect> effects = new ArrayList<>();

    private StatementEffects(Tokens sql, String database, UnaryOperator<TableName> fold) {
        this.sql = sql;
        this.database = database;
        this.fold = fold;
    }

    /** Every table's name goes through {@code fold}, which spells it as the server compares it. */
    public static List<Effect> of(Tokens sql, String defaultDatabase, UnaryOperator<TableName> fold) {
        StatementEffects statement = new StatementEffects(sql, defaultDatabase, fold);
        statement.read();
        return statement.effects;
    }

    private void read() {
        if (sql.take("ALTER", "TABLE")) {
            alter(table(sql));
        } else if (sql.take("CREATE", "TABLE")) {
            sql.take("IF", "NOT", "EXISTS");
            create(table(sql));
        } else if (sql.take("RENAME", "TABLE") || sql.take("RENAME", "TABLES")) {
            for (Tokens pair : sql.items()) {
                TableName from = table(pair);
                pair.take("TO");
                effects.add(new Effect.Renamed(from, table(pair)));
            }
        } else if (sql.take("TRUNCATE")) {
            sql.take("TABLE");
            effects.add(new Effect.Emptied(table(sql), "TRUNCATE"));
        } else if (sql.take("DROP")) {
            drop();
        } else {
            write();
        }
    }

    private void alter(TableName table) {
        List<Alteration.Clause> clauses = new ArrayList<>();
        TableName renamed = table;
        for (Tokens clause : sql.items()) {
            if (movesRows(table, clause) || clause.take("ORDER", "BY") || clause.at("REMOVE")) {
                break;
            }
            // Partitions come last, with commas of their own.
            Tokens head = clause.until("PARTITION");
            if (head.at("RENAME") && !head.contains("COLUMN") && !head.contains("INDEX") && !head.contains("KEY")) {
                head.skip("RENAME", "TO", "AS");
                renamed = table(head);
            } else if (!clause.hasMore() || clause.contains("PARTITION", "BY")) {
                clauses.addAll(Clauses.ofAlter(head));
            }
            if (clause.hasMore()) {
                break;
            }
        }
        effects.add(new Alteration(table, clauses, sql.isStrict()));
        if (!renamed.equals(table)) {
            effects.add(new Effect.Renamed(table, renamed));
        }
    }

    private boolean movesRows(TableName table, Tokens clause) {
        for (String verb : List.of("DROP", "TRUNCATE", "EXCHANGE", "DISCARD", "IMPORT")) {
            for (String what : List.of("PARTITION", "TABLESPACE")) {
                if (clause.take(verb, what)) {
                    effects.add(new Effect.Emptied(table, verb + " " + what));
                    clause.behind("WITH", "TABLE")
                            .ifPresent(other -> effects.add(new Effect.Emptied(table(other), verb + " " + what)));
                    return true;
                }
            }
        }
        return false;
    }

    private void create(TableName table) {
        if (sql.take("LIKE") || sql.take("(", "LIKE")) {
            effects.add(new Effect.Created(table, null, table(sql)));
            return;
        }
        Optional<TableSchema> schema = Clauses.ofCreate(sql.arguments());
        // Where rows are logged, the server writes the statement without its SELECT.
        boolean filled = sql.contains("SELECT");
        effects.add(new Effect.Created(table, filled ? null : schema.orElse(null), null));
        if (filled) {
            effects.add(new Effect.Written(table));
        }
    }

    private void drop() {
        if (sql.take("TABLE") || sql.take("TABLES")) {
            sql.take("IF", "EXISTS");
            sql.items().forEach(item -> effects.add(new Effect.Dropped(table(item))));
        } else if (sql.take("DATABASE") || sql.take("SCHEMA")) {
            sql.take("IF", "EXISTS");
            effects.add(new Effect.Dropped(fold.apply(new TableName(sql.text(), ""))));
        } else if (sql.take("INDEX")) {
            String index = sql.text();
            sql.take("ON");
            effects.add(new Alteration(table(sql), List.of(new Alteration.DropIndex(index)), true));
        }
    }

    private void write() {
        if (sql.take("WITH")) {
            sql.until("UPDATE", "DELETE");
        }
        if (sql.take("LOAD")) {
            sql.behind("INTO", "TABLE").ifPresent(target -> effects.add(new Effect.Written(table(target))));
        } else if (sql.take("INSERT") || sql.take("REPLACE")) {
            sql.skip("LOW_PRIORITY", "DELAYED", "HIGH_PRIORITY", "IGNORE", "INTO");
            effects.add(new Effect.Written(table(sql)));
        } else if (sql.take("UPDATE") || sql.take("DELETE")) {
            // Any table of a join may be the one that is written.
            Tokens tables = sql.until("SET", "WHERE");
            while (tables.hasMore()) {
                if (!tables.take(".")) {
                    effects.add(new Effect.Written(table(tables)));
                }
            }
        }
    }

    private TableName table(Tokens tokens) {
        return fold.apply(tokens.table(database));
    }
}
