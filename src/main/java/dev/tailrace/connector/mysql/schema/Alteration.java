package dev.tailrace.connector.mysql.schema;

import com.google.common.collect.Iterables;
import dev.tailrace.connector.mysql.server.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An ALTER TABLE, as far as it concerns columns and the key.
 *
 * @param strict whether it ran in a strict SQL mode
 */
public record Alteration(TableName table, List<Clause> clauses, boolean strict) implements Effect {
    /** One of the statement's comma-separated parts. */
    public sealed interface Clause {}

    /** {@code after} is a column's name, empty for FIRST, or null to leave the place alone. */
    record Add(Column column, @Nullable String after) implements Clause {}

    /** A null type keeps the old one. */
    record Change(
            String from,
            String to,
            @Nullable ColumnType type,
            @Nullable String after,
            boolean generated) implements Clause {}

    record Drop(String column) implements Clause {}

    record DropIndex(String name) implements Clause {}

    record RenameIndex(String from, String to) implements Clause {}

    record AddPrimaryKey(List<String> columns) implements Clause {}

    record Unknown() implements Clause {}

    /** The name that an old column has afterwards; empty if it is dropped. */
    Optional<String> nameAfter(String column) {
        if (all(Drop.class).anyMatch(drop -> drop.column().equalsIgnoreCase(column))) {
            return Optional.empty();
        }
        return Optional.of(changeOf(column).map(Change::to).orElse(column));
    }

    boolean recomputes(String column) {
        return changeOf(column).filter(Change::generated).isPresent();
    }

    /** Outside strict mode MySQL replaces what no longer fits, such as a NULL, and logs no row for it. */
    boolean mayReplaceValues(Predicate<String> isRead) {
        return !strict && all(Change.class).anyMatch(change -> change.type() != null && isRead.test(change.from()));
    }

    /** Empty if the statement was not understood, or does not go with these columns. */
    Optional<TableSchema> applyTo(TableSchema old) {
        if (all(Unknown.class).findAny().isPresent()
                || Stream.concat(
                                all(Change.class).map(Change::from),
                                all(Drop.class).map(Drop::column))
                        .anyMatch(name -> old.indexOf(name) < 0)) {
            return Optional.empty();
        }
        // As in MySQL: clauses name old columns, and only then are columns placed, by their new names.
        List<Column> columns = new ArrayList<>();
        for (Column column : old.columns()) {
            nameAfter(column.name())
                    .ifPresent(name -> columns.add(new Column(
                            name, changeOf(column.name()).map(Change::type).orElse(column.type()))));
        }
        for (Clause clause : clauses) {
            if (clause instanceof Add add && !place(columns, add.column(), add.after())) {
                return Optional.empty();
            }
            if (clause instanceof Change change
                    && change.after() != null
                    && !place(
                            columns,
                            columns.remove(Iterables.indexOf(columns, column -> column.isNamed(change.to()))),
                            change.after())) {
                return Optional.empty();
            }
        }
        return Optional.of(withKey(old, columns));
    }

    /** The columns before the statement. Empty if it destroyed what would be needed to know them. */
    public Optional<TableSchema> undo(TableSchema later) {
        List<Clause> inverse = new ArrayList<>();
        for (Clause clause : clauses) {
            if (clause instanceof Add add) {
                inverse.add(new Drop(add.column().name()));
            } else if (clause instanceof Change change && change.type() == null) {
                inverse.add(new Change(change.to(), change.from(), null, null, false));
            } else if (clause instanceof RenameIndex rename) {
                inverse.add(new RenameIndex(rename.to(), rename.from()));
            } else if (!(clause instanceof DropIndex drop) || drop.name().equalsIgnoreCase(later.keyIndex())) {
                return Optional.empty();
            }
        }
        return new Alteration(table, inverse, strict)
                .applyTo(later)
                .filter(earlier -> !earlier.key().isEmpty())
                .map(earlier -> TableSchema.of(earlier.columns(), earlier.keyIndex(), earlier.keyColumns()));
    }

    private TableSchema withKey(TableSchema old, List<Column> columns) {
        List<TableSchema.KeyPart> key = old.key().stream()
                .flatMap(part ->
                        nameAfter(part.column()).map(name -> new TableSchema.KeyPart(name, part.label())).stream())
                .toList();
        TableSchema keyed = new TableSchema(columns, TableSchema.PRIMARY, key);
        boolean whole = key.size() == old.key().size();
        if (whole && all(AddPrimaryKey.class).anyMatch(added -> keyed.isKeyedBy(added.columns()))) {
            return keyed;
        }
        String index = all(RenameIndex.class)
                .filter(rename -> rename.from().equalsIgnoreCase(old.keyIndex()))
                .map(RenameIndex::to)
                .findFirst()
                .orElse(old.keyIndex());
        // A new primary key takes over from a unique one.
        boolean dropped = all(AddPrimaryKey.class).findAny().isPresent()
                || all(DropIndex.class).anyMatch(drop -> drop.name().equalsIgnoreCase(old.keyIndex()));
        return new TableSchema(columns, index, whole && !dropped ? key : List.of());
    }

    private static boolean place(List<Column> columns, Column column, @Nullable String after) {
        int index = after == null ? columns.size() : 1 + Iterables.indexOf(columns, other -> other.isNamed(after));
        columns.add(index, column);
        return index > 0 || after == null || after.isEmpty();
    }

    private Optional<Change> changeOf(String column) {
        return all(Change.class)
                .filter(change -> change.from().equalsIgnoreCase(column))
                .findFirst();
    }

    private <T> Stream<T> all(Class<T> kind) {
        return clauses.stream().filter(kind::isInstance).map(kind::cast);
    }
}
