package dev.tailrace.connector.mysql.schema;

import dev.tailrace.connector.mysql.schema.Alteration.Clause;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads the parts of ALTER TABLE, and those of CREATE TABLE, which are like its ADDs. */
final class Clauses {
    private static final String[] NOT_COLUMNS = {
        "INDEX", "KEY", "FULLTEXT", "SPATIAL", "UNIQUE", "FOREIGN", "CHECK", "CONSTRAINT", "PRIMARY"
    };

    /** These change neither columns nor rows. */
    private static final String[] HARMLESS = {
        "ALGORITHM",
        "LOCK",
        "ALTER",
        "FORCE",
        "ENGINE",
        "AUTO_INCREMENT",
        "COMMENT",
        "DEFAULT",
        "CHARACTER",
        "CHARSET",
        "COLLATE",
        "CONVERT",
        "ROW_FORMAT",
        "KEY_BLOCK_SIZE",
        "COMPRESSION",
        "ENCRYPTION",
        "TABLESPACE",
        "ENABLE",
        "DISABLE",
        "WITH",
        "WITHOUT",
        "STATS_PERSISTENT",
        "STATS_AUTO_RECALC",
        "STATS_SAMPLE_PAGES",
        "AUTOEXTEND_SIZE",
        "AVG_ROW_LENGTH",
        "MAX_ROWS",
        "MIN_ROWS",
        "PACK_KEYS",
        "CHECKSUM",
        "SECONDARY_ENGINE",
        "SECONDARY_LOAD",
        "SECONDARY_UNLOAD"
    };

    private Clauses() {}

    static List<Clause> ofAlter(Tokens clause) {
        return orUnknown(() -> {
            if (clause.take("ADD")) {
                clause.skip("COLUMN");
                return clause.at("(")
                        ? clause.arguments().stream()
                                .flatMap(item -> added(item).stream())
                                .toList()
                        : added(clause);
            }
            if (clause.take("DROP")) {
                return dropped(clause);
            }
            if (clause.at("CHANGE", "MODIFY")) {
                boolean renames = clause.text().equalsIgnoreCase("CHANGE");
                clause.skip("COLUMN");
                String from = clause.text();
                String to = renames ? clause.text() : from;
                ColumnType type = TypeNames.read(clause);
                return withInlineKey(
                        new Alteration.Change(from, to, type, place(clause), clause.contains("AS")), to, clause);
            }
            if (clause.take("RENAME")) {
                boolean column = clause.text().equalsIgnoreCase("COLUMN");
                String from = clause.text();
                clause.take("TO");
                return List.of(
                        column
                                ? new Alteration.Change(from, clause.text(), null, null, false)
                                : new Alteration.RenameIndex(from, clause.text()));
            }
            return !clause.hasMore() || clause.at(HARMLESS) ? List.of() : List.of(new Alteration.Unknown());
        });
    }

    /** Empty unless every column is understood and there is a primary key. */
    static Optional<TableSchema> ofCreate(List<Tokens> items) {
        List<Column> columns = new ArrayList<>();
        List<String> key = List.of();
        for (Clause clause : items.stream()
                .flatMap(item -> orUnknown(() -> added(item)).stream())
                .toList()) {
            if (clause instanceof Alteration.Add add) {
                columns.add(add.column());
            } else if (clause instanceof Alteration.AddPrimaryKey primary) {
                key = primary.columns();
            } else {
                return Optional.empty();
            }
        }
        List<String> spelledAsColumns = key.stream()
                .flatMap(name ->
                        columns.stream().filter(column -> column.isNamed(name)).map(Column::name))
                .toList();
        return key.isEmpty()
                ? Optional.empty()
                : Optional.of(TableSchema.of(columns, TableSchema.PRIMARY, spelledAsColumns));
    }

    private static List<Clause> added(Tokens item) {
        if (item.at(NOT_COLUMNS)) {
            return item.behind("PRIMARY", "KEY")
                    .<List<Clause>>map(key -> {
                        key.skip("USING", "BTREE", "HASH");
                        if (!key.at("(")) {
                            key.text(); // The index's name.
                        }
                        return List.of(new Alteration.AddPrimaryKey(
                                key.arguments().stream().map(Tokens::text).toList()));
                    })
                    .orElse(List.of());
        }
        String name = item.text();
        return withInlineKey(new Alteration.Add(new Column(name, TypeNames.read(item)), place(item)), name, item);
    }

    private static List<Clause> dropped(Tokens clause) {
        if (clause.take("PRIMARY", "KEY")) {
            return List.of(new Alteration.DropIndex(TableSchema.PRIMARY));
        }
        if (clause.take("INDEX") || clause.take("KEY") || clause.take("CONSTRAINT")) {
            return List.of(new Alteration.DropIndex(clause.text()));
        }
        clause.skip("COLUMN");
        return clause.at("FOREIGN", "CHECK") ? List.of() : List.of(new Alteration.Drop(clause.text()));
    }

    private static List<Clause> withInlineKey(Clause clause, String column, Tokens attributes) {
        return attributes.contains("PRIMARY", "KEY")
                ? List.of(clause, new Alteration.AddPrimaryKey(List.of(column)))
                : List.of(clause);
    }

    private static @Nullable String place(Tokens attributes) {
        return attributes.behind("AFTER").map(Tokens::text).orElseGet(() -> attributes.contains("FIRST") ? "" : null);
    }

    private static List<Clause> orUnknown(Supplier<List<Clause>> reading) {
        try {
            return reading.get();
        } catch (Tokens.Unreadable e) {
            return List.of(new Alteration.Unknown());
        }
    }
}
