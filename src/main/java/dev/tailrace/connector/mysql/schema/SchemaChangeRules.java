package dev.tailrace.connector.mysql.schema;

import dev.tailrace.connector.mysql.server.TableName;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Fixes;
import dev.tailrace.problem.ProblemException;
import java.util.List;
import java.util.Optional;

/**
 * Decides whether what was published still describes the table after a change of its columns.
 *
 * @param declared a script's columns; empty in table mode, which publishes whichever there are
 */
public record SchemaChangeRules(TableName table, List<String> declared) {
    public boolean reads(String column) {
        return declared.isEmpty() || declared.stream().anyMatch(column::equalsIgnoreCase);
    }

    void check(TableSchema old, TableSchema next, Alteration change) {
        if (next.key().isEmpty()) {
            throw stop("its key (%s) was changed or dropped".formatted(String.join(", ", old.keyColumns())));
        }
        for (Column column : old.columns()) {
            boolean isDeclared = declared.stream().anyMatch(column::isNamed);
            boolean isKey = old.keyColumns().stream().anyMatch(column::isNamed);
            Optional<Column> after = change.nameAfter(column.name())
                    .map(next::indexOf)
                    .filter(index -> index >= 0)
                    .map(next.columns()::get);
            if (isDeclared && after.filter(kept -> kept.isNamed(column.name())).isEmpty()) {
                throw ErrorCode.TABLE_CHANGED.needingRepair(
                        "column `%s` of %s, which the script reads, was %s"
                                .formatted(
                                        column.name(),
                                        table,
                                        after.map(kept -> "renamed to `" + kept.name() + "`")
                                                .orElse("dropped")),
                        repair -> "put the column back and " + repair + ", or change the script and "
                                + Fixes.START_AGAIN);
            }
            if (after.isPresent()
                    && (isDeclared || isKey || declared.isEmpty())
                    && (change.recomputes(column.name())
                            || !keepsValues(column.type(), after.get().type(), isKey, change.strict()))) {
                throw stop("column `%s` was redefined in a way that can change its values".formatted(column.name()));
            }
        }
    }

    /** Kafka compares keys as bytes, so there 1.0 is not 1.00. */
    private static boolean keepsValues(ColumnType old, ColumnType next, boolean isKey, boolean strict) {
        return old.keepsValuesAs(next, strict)
                && !(isKey && (old.kind() != next.kind() || old.scale() != next.scale()));
    }

    private ProblemException stop(String reason) {
        return ErrorCode.TABLE_CHANGED.needingRepair("%s was altered: %s".formatted(table, reason));
    }
}
