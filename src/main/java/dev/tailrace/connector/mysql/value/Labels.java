package dev.tailrace.connector.mysql.value;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.tailrace.connector.mysql.schema.Column;
import dev.tailrace.connector.mysql.schema.ColumnType;
import dev.tailrace.connector.mysql.server.Queries;
import dev.tailrace.connector.mysql.server.Session;
import dev.tailrace.connector.mysql.server.TableName;
import dev.tailrace.problem.ErrorCode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import org.apache.flink.table.data.StringData;

/** The text of ENUM and SET values, of which rows hold only the number. */
public final class Labels {
    private static final int MOST_KEPT = 4096;

    private final Session session;
    private final TableName table;

    public Labels(Session session, TableName table) {
        this.session = session;
        this.table = table;
    }

    public LongFunction<StringData> of(Column column) {
        Map<Long, StringData> known = new HashMap<>();
        return number -> {
            if (known.size() > MOST_KEPT) {
                known.clear();
            }
            return known.computeIfAbsent(
                    number, key -> StringData.fromBytes(label(column, key).getBytes(UTF_8)));
        };
    }

    private String label(Column column, long number) {
        List<String> members = column.type().members();
        boolean isEnum = column.type().kind() == ColumnType.Kind.ENUM;
        if (isEnum ? number > members.size() : 64 - Long.numberOfLeadingZeros(number) > members.size()) {
            throw ErrorCode.SCHEMA_UNKNOWN.needingRepair(
                    "column `%s` holds a member that no logged statement has added".formatted(column.name()));
        }
        String listed = IntStream.range(0, members.size())
                .filter(index -> isEnum ? index + 1 == number : (number >>> index & 1) != 0)
                .mapToObj(members::get)
                .collect(joining(","));
        return listed.contains("?") ? fromARow(column, number, listed) : listed;
    }

    /** MySQL lists an emoji as a question mark. Only a row can show which of the two it is. */
    private String fromARow(Column column, long number, String listed) {
        String name = Queries.quote(column.name());
        // The cast would keep an ENUM from its index. A SET needs it for its 64th member.
        String value = column.type().kind() == ColumnType.Kind.ENUM ? name : SelectedValues.expression(column);
        String sql = "SELECT %s FROM %s WHERE %s = %s LIMIT 1"
                .formatted(name, table.quoted(), value, Long.toUnsignedString(number));
        String purpose = "find a row that shows the real text of a member of column `%s`, which it lists with a ?"
                .formatted(column.name());
        return session.search(purpose, connection -> Queries.rows(connection, sql)).stream()
                .map(row -> row.get(0))
                .filter(label -> Column.asDictionaryShows(label).equals(listed))
                .findFirst()
                .orElseThrow(() -> ErrorCode.SCHEMA_UNKNOWN.needingRepair(
                        "MySQL lists a member of column `%s` with a ?, and no row is left that shows its real text"
                                .formatted(column.name())));
    }
}
