package dev.tailrace.connector.jdbc;

import static java.util.stream.Collectors.joining;

import dev.tailrace.problem.ErrorCode;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;

/** The columns that the script declares beside those that MySQL has, and the values that would not pass unchanged. */
final class TargetColumns {
    private record Narrow(StoredColumn column, boolean isKey, RowData.FieldGetter getter, Rounding rounding) {
        boolean alters(RowData row) {
            return rounding.alters(getter.getFieldOrNull(row));
        }
    }

    private final Target target;
    private final List<StoredColumn> stored;
    private final List<StoredColumn> declared = new ArrayList<>();
    private final List<Narrow> narrow = new ArrayList<>();

    TargetColumns(Target target, List<StoredColumn> stored) throws SQLException {
        this.target = target;
        this.stored = stored;
        for (RowType.RowField field : target.type().getFields()) {
            int position = declared.size();
            StoredColumn column = stored.stream()
                    .filter(candidate -> candidate.name().equalsIgnoreCase(field.getName()))
                    .findFirst()
                    .orElseThrow(() -> new SQLException(
                            "%s has no column %s".formatted(target.table(), target.column(position)), "42S22"));
            declared.add(column);
            Rounding rounding = new Rounding(column.type());
            boolean isKey = target.key().contains(position);
            if (rounding.fit(field.getType()) != Rounding.Fit.ALL) {
                narrow.add(new Narrow(
                        column, isKey, RowData.createFieldGetter(field.getType().copy(true), position), rounding));
            }
        }
    }

    List<StoredColumn> stored() {
        return stored;
    }

    /** In the script's order. */
    List<StoredColumn> declared() {
        return declared;
    }

    /** Finds a key's row. Each parameter is named by the prefix and its column's position. */
    String whereKey(String prefix) {
        return " WHERE " + isKey(prefix);
    }

    String isKey(String prefix) {
        return target.key().stream()
                .map(position -> declared.get(position).condition(prefix + position))
                .collect(joining(" AND "));
    }

    /**
     * What keeps a row from being written, where that is known without asking. A column that rounds would lose most
     * rows that way, and one ALTER cures it, so that stops the job instead.
     */
    Optional<String> faultOf(RowData row) {
        for (int column : target.key()) {
            if (row.isNullAt(column)) {
                return Optional.of("the key column %s is NULL".formatted(target.column(column)));
            }
        }
        for (int column = 0; column < declared.size(); column++) {
            if (!isFinite(row, column)) {
                return Optional.of("column %s is not a finite number".formatted(target.column(column)));
            }
        }
        for (Narrow candidate : narrow) {
            if (candidate.alters(row)) {
                StoredColumn column = candidate.column();
                if (!candidate.isKey() && !candidate.rounding().isText()) {
                    throw ErrorCode.VALUE_DOES_NOT_FIT.failure(
                            "column %s of %s is %s, which would round a value"
                                    .formatted(column.quoted(), target, column.type()),
                            "give it more digits with ALTER TABLE %s MODIFY, then resume".formatted(target.quoted()));
                }
                return Optional.of("%scolumn %s is %s, which cannot hold the value as it is"
                        .formatted(candidate.isKey() ? "the key " : "", column.quoted(), column.type()));
            }
        }
        return Optional.empty();
    }

    /** No row has any other. A statement that names one fails, or finds the row of the key that it is rounded to. */
    boolean hasStorableKey(RowData row) {
        for (int column : target.key()) {
            if (!isFinite(row, column)) {
                return false;
            }
        }
        for (Narrow candidate : narrow) {
            if (candidate.isKey() && candidate.alters(row)) {
                return false;
            }
        }
        return true;
    }

    private boolean isFinite(RowData row, int column) {
        return row.isNullAt(column)
                || switch (target.type().getTypeAt(column).getTypeRoot()) {
                    case DOUBLE -> Double.isFinite(row.getDouble(column));
                    case FLOAT -> Float.isFinite(row.getFloat(column));
                    default -> true;
                };
    }
}
