package dev.tailrace.connector.jdbc;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class TargetTest {
    @ParameterizedTest
    @CsvSource({"sums, paid?, paid?", "sums, dc:title, dc:title", "sums:2026, n, sums:2026"})
    void aNameThatNoStatementCanHoldIsRefused(String table, String column, String refused) {
        RowType type = new RowType(List.of(new RowType.RowField(column, new IntType())));

        assertThatThrownBy(() -> new Target(
                        JdbcOptions.connection(Map.of("url", "jdbc:mysql://mysql/shop")),
                        table,
                        type,
                        List.of(),
                        List.of(),
                        "job",
                        Map.of()))
                .isInstanceOf(ValidationException.class)
                .hasMessageContaining("`" + refused + "`");
    }
}
