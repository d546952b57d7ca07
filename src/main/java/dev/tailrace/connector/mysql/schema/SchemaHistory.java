package dev.tailrace.connector.mysql.schema;

import com.google.common.cache.CacheBuilder;
import dev.tailrace.connector.mysql.server.TableName;
import dev.tailrace.problem.ErrorCode;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Follows the captured table through the statements of the binlog. */
public final class SchemaHistory {
    private static final int MOST_SHADOWS = 32;

    private final SchemaChangeRules rules;
    private final TableName table;

    /** Tables that were created while we watched. An online schema change swaps one of them in. */
    private final Map<TableName, TableSchema> shadows = CacheBuilder.newBuilder()
            .maximumSize(MOST_SHADOWS)
            .concurrencyLevel(1)
            .<TableName, TableSchema>build()
            .asMap();

    private TableState state;

    public SchemaHistory(SchemaChangeRules rules, TableState state) {
        this.rules = rules;
        this.table = rules.table();
        this.state = state;
    }

    public TableState state() {
        return state;
    }

    public void drifted(TableState.Drift reason) {
        state = state.published() ? state.drifted(reason) : state;
    }

    /** Applies the effects of one statement. */
    public void apply(List<Effect> effects) {
        boolean renamedAway = false;
        for (Effect effect : effects) {
            if (effect instanceof Effect.Renamed renamed) {
                TableSchema moved = schemaOf(renamed.table());
                shadows.remove(renamed.table());
                set(renamed.to(), moved);
                if (renamed.to().equals(table) && !isOnlineCopy(renamed.table())) {
                    drifted(TableState.Drift.REPLACED);
                }
                renamedAway = renamed.table().equals(table)
                        || (renamedAway && !renamed.to().equals(table));
            } else if (effect instanceof Effect.Created created) {
                // For a table that is there, this is CREATE TABLE IF NOT EXISTS, which did nothing.
                if (schemaOf(created.table()) == null && !(created.touches(table) && state.published())) {
                    set(created.table(), created.like() == null ? created.schema() : schemaOf(created.like()));
                }
            } else if (effect.touches(table)) {
                applyToCaptured(effect);
            } else if (effect instanceof Alteration alteration) {
                shadows.computeIfPresent(
                        effect.table(),
                        (name, old) -> alteration
                                .applyTo(old)
                                .filter(next -> !next.key().isEmpty())
                                .orElse(null));
            } else if (effect instanceof Effect.Dropped) {
                shadows.keySet().removeIf(effect::touches);
            }
        }
        if (renamedAway) {
            lose("RENAME");
        }
    }

    /**
     * The schema of rows that are about to be published.
     *
     * @param fits whether a schema agrees with what the binlog says of those rows
     * @param lookUp asks the server
     */
    public TableSchema publish(Predicate<TableSchema> fits, Supplier<TableSchema> lookUp) {
        TableSchema schema = schemaOf(table);
        if (schema == null || !fits.test(schema)) {
            TableSchema found = lookUp.get();
            if (!fits.test(found)) {
                throw ErrorCode.SCHEMA_UNKNOWN.needingRepair(
                        "rows of %s in the binlog have other columns than the table, and no logged statement explains it"
                                .formatted(table));
            }
            schema = replace(found);
        }
        state = state.published() ? state : state.with(schema, true, true);
        return schema;
    }

    private void applyToCaptured(Effect effect) {
        if (effect instanceof Alteration alteration) {
            alter(alteration);
        } else if (effect instanceof Effect.Written) {
            throw ErrorCode.BINLOG_UNUSABLE.needingRepair(
                    "a write to %s was logged as a statement, not as rows".formatted(table),
                    repair -> "keep binlog_format = 'ROW' in the sessions that write to it, then " + repair);
        } else {
            lose(effect instanceof Effect.Emptied emptied ? emptied.how() : "DROP");
        }
    }

    private void alter(Alteration alteration) {
        TableSchema old = schemaOf(table);
        TableSchema next = old == null ? null : alteration.applyTo(old).orElse(null);
        if (old == null || next == null || (next.key().isEmpty() && !state.published())) {
            set(table, null);
            return;
        }
        if (state.published()) {
            rules.check(old, next, alteration);
        }
        state = state.with(next, true, state.published());
        drifted(alteration.mayReplaceValues(rules::reads) ? TableState.Drift.REPLACED : TableState.Drift.NONE);
        // The names alone do not show a column that took the name of another.
        noteColumns(old.columnNames().equals(next.columnNames())
                && old.columnNames().stream()
                        .allMatch(name -> alteration.nameAfter(name).equals(Optional.of(name))));
    }

    /** A script's messages have its declared columns, whichever others the table has. */
    private void noteColumns(boolean same) {
        if (!same && rules.declared().isEmpty()) {
            drifted(TableState.Drift.RESHAPED);
        }
    }

    /** As gh-ost, pt-online-schema-change, Spirit, LHM and OnlineSchemaChange name their copies. */
    private static boolean isOnlineCopy(TableName name) {
        return name.table().matches("_+.*_(gho|new)|lhmn_.*|__osc_new_.*");
    }

    private void lose(String how) {
        if (state.published()) {
            throw ErrorCode.TABLE_EMPTIED.needingRepair(
                    "%s took rows from %s, and MySQL does not log which".formatted(how, table));
        }
        state = TableState.UNKNOWN;
    }

    private @Nullable TableSchema schemaOf(TableName name) {
        return !name.equals(table) ? shadows.get(name) : state.current() ? state.schema() : null;
    }

    private void set(TableName name, @Nullable TableSchema schema) {
        if (!name.equals(table)) {
            shadows.compute(name, (same, old) -> schema);
        } else if (schema != null) {
            replace(schema);
        } else {
            state = state.with(state.schema(), false, state.published());
            drifted(TableState.Drift.REBUILT);
        }
    }

    /** Nothing but their names ties the new columns to the old. */
    private TableSchema replace(TableSchema found) {
        TableSchema old = state.schema();
        TableSchema next = found;
        if (old != null && state.published()) {
            next = new TableSchema(
                    found.columns(), found.keyIndex(), found.isKeyedBy(old.keyColumns()) ? old.key() : List.of());
            rules.check(old, next, new Alteration(table, List.of(), true));
            noteColumns(old.columnNames().equals(next.columnNames()));
        }
        state = state.with(next, true, state.published());
        drifted(TableState.Drift.REBUILT);
        return next;
    }
}
