package dev.tailrace.plan;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Lists;
import dev.tailrace.descriptor.PlannedTable;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Problem;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.planner.plan.nodes.calcite.Sink;
import org.apache.flink.table.types.DataType;

/** The columns that an INSERT names. Flink gives the others NULL. */
final class ColumnLists {
    private ColumnLists() {}

    /** Their positions among the table's physical columns. Empty if it names all or none. */
    static List<Integer> of(Sink insert) {
        ResolvedSchema schema = insert.contextResolvedTable().getResolvedSchema();
        List<String> physical = DataType.getFieldNames(schema.toPhysicalRowDataType());
        List<Integer> named = Stream.of(requireNonNullElse(insert.targetColumns(), new int[0][]))
                .map(path -> physical.indexOf(schema.getColumnNames().get(path[0])))
                .filter(position -> position >= 0)
                .distinct()
                .sorted()
                .toList();
        return named.size() == physical.size() ? List.of() : named;
    }

    /** A key's row has one writer: whichever wrote or deleted last would take the other's columns with it. */
    static List<Problem> refusals(List<Insert> inserts, Function<Sink, PlannedTable> tables) {
        Map<List<String>, List<String>> firstLists = new HashMap<>();
        List<Problem> problems = new ArrayList<>();
        for (Insert insert : inserts) {
            PlannedTable table = tables.apply((Sink) insert.tree());
            List<Integer> named = of((Sink) insert.tree());
            List<String> columns = (named.isEmpty() ? table.columns() : Lists.transform(named, table.columns()::get))
                    .stream().sorted().toList();
            List<String> first = firstLists.computeIfAbsent(table.identity(), output -> columns);
            if (!table.key().isEmpty() && !first.equals(columns)) {
                problems.add(new Problem(
                        ErrorCode.SCRIPT_INVALID,
                        "this INSERT fills (%s) of `%s` and an earlier one fills (%s), so each would undo the other's part of a row"
                                .formatted(String.join(", ", columns), table, String.join(", ", first)),
                        "make them one INSERT, with a FULL JOIN of their queries on the key; or give each a table of its own",
                        insert.sql().location()));
            }
        }
        return problems;
    }
}
