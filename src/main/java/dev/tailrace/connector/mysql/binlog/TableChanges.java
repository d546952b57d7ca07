package dev.tailrace.connector.mysql.binlog;

import static java.util.Objects.requireNonNullElse;

import com.github.shyiko.mysql.binlog.event.EventType;
import com.google.common.collect.Lists;
import com.google.common.primitives.Ints;
import dev.tailrace.connector.change.Origin;
import dev.tailrace.connector.mysql.schema.Effect;
import dev.tailrace.connector.mysql.schema.SchemaChangeRules;
import dev.tailrace.connector.mysql.schema.SchemaHistory;
import dev.tailrace.connector.mysql.schema.TableSchema;
import dev.tailrace.connector.mysql.schema.TableState;
import dev.tailrace.connector.mysql.server.RowLimit;
import dev.tailrace.connector.mysql.server.TableName;
import dev.tailrace.connector.mysql.value.Literals;
import dev.tailrace.problem.ErrorCode;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Picks the captured table's committed changes out of transactions, each with the schema that it was written under. */
abstract class TableChanges implements Transaction.Listener, AutoCloseable {
    private final Binlog binlog;
    private final SchemaChangeRules rules;
    private final SchemaHistory history;
    private final PreparedTransactions prepared;
    private final TableMaps maps;
    private @Nullable Cascades cascades;
    private @Nullable RowLayout checkedLayout;
    private @Nullable TableSchema checkedSchema;

    TableChanges(Binlog binlog, TableState state) {
        this.binlog = binlog;
        this.rules = new SchemaChangeRules(binlog.table(), binlog.declared());
        this.history = new SchemaHistory(rules, state);
        this.prepared = new PreparedTransactions(binlog, this::watches);
        this.maps = new TableMaps(binlog);
    }

    abstract void take(LoggedRows rows);

    final TableState state() {
        return history.state();
    }

    /** Applies a statement. */
    void apply(List<Effect> effects) {
        history.apply(effects);
    }

    /** The schema, where the log so far does not tell it. */
    TableSchema lookUp(Position at) {
        return LiveSchema.at(binlog, at);
    }

    @Override
    public final boolean watches(TableName name) {
        TableName table = binlog.folded(name);
        return table.equals(binlog.table()) || cascades().tables().contains(table);
    }

    @Override
    public void accept(Transaction group) {
        prepared.resolve(group, this::committed);
    }

    private void committed(Transaction transaction) {
        if (transaction.events().mark() == 0) {
            return;
        }
        Bookmark before = new Bookmark(transaction.start(), state());
        String gtid = transaction.gtid() == null ? null : transaction.gtid().toString();
        maps.forgetIds();
        transaction.events().forEach(event -> {
            if (event.type() == EventType.TABLE_MAP) {
                maps.add(event);
            } else if (event.holdsRows()) {
                rows(event, transaction, before, gtid);
            } else {
                statement(binlog.effectsOf(event));
            }
        });
    }

    @SuppressWarnings("ReferenceEquality") // Both are replaced when they change, and this runs for every event.
    private void rows(Event event, Transaction transaction, Bookmark before, @Nullable String gtid) {
        TableMaps.Mapped mapped = maps.of(event);
        TableName table = mapped.table();
        RowLayout layout = mapped.layout();
        if (cascades().startsOne(table, layout, event)) {
            history.drifted(TableState.Drift.CASCADED);
        }
        if (!table.equals(binlog.table())) {
            return;
        }
        Position start = transaction.start();
        if (!layout.isWhole(event)) {
            throw ErrorCode.BINLOG_UNUSABLE.needingRepair(
                    "the change to %s at %s was logged with only a part of its row".formatted(table, start),
                    repair ->
                            "keep binlog_row_image = 'FULL' and binlog_row_value_options = '' in the sessions that write to it, then "
                                    + repair);
        }
        TableSchema schema = checkedSchema;
        if (schema == null || layout != checkedLayout) {
            schema = history.publish(layout::fits, () -> lookUp(transaction.end()));
            checkedSchema = schema;
            checkedLayout = layout;
        }
        take(new LoggedRows(
                event.onDisk() == null ? event : held(event, layout, schema, start),
                layout,
                schema,
                before,
                new Origin(
                        table.database(),
                        table.table(),
                        false,
                        transaction.originalMillis(),
                        start.file(),
                        event.start(),
                        gtid),
                state().drift()));
    }

    private Event held(Event large, RowLayout layout, TableSchema schema, Position start) {
        BitSet key = new BitSet();
        IntStream.of(schema.keyPositions()).forEach(key::set);
        BitSet read = (BitSet) key.clone();
        IntStream.range(0, schema.columns().size())
                .filter(column -> rules.reads(schema.columns().get(column).name()))
                .forEach(read::set);
        return layout.held(large, read).orElseThrow(() -> {
            List<RowChange> changes = layout.decode(layout.held(large, key).orElseThrow(), key);
            RowChange change = changes.get(changes.size() - 1);
            Object[] row = requireNonNullElse(change.after(), change.before());
            List<Integer> positions = Ints.asList(schema.keyPositions());
            return RowLimit.refusal("the change at %s to the row of %s with the key %s"
                    .formatted(
                            start,
                            binlog.table(),
                            Literals.shown(
                                    Lists.transform(positions, schema.columns()::get),
                                    Lists.transform(positions, column -> row[column]))));
        });
    }

    private void statement(List<Effect> effects) {
        apply(effects);
        if (effects.stream().anyMatch(effect -> !(effect instanceof Effect.Written))) {
            checkedSchema = null;
            cascades = null;
        }
    }

    private Cascades cascades() {
        if (cascades == null) {
            cascades = new Cascades(binlog.session(), binlog.table());
        }
        return cascades;
    }

    @Override
    public final void close() {
        prepared.close();
    }
}
