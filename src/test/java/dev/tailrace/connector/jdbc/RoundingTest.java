package dev.tailrace.connector.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.util.List;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

final class RoundingTest {
    static List<Arguments> keptAndAltered() {
        return List.of(
                arguments("float", 0.1, 0.100000001),
                arguments("float", 0.1f, 1e300),
                arguments("float", 16_777_216, 16_777_217),
                arguments("float(7,2)", 1.25f, 1.125f),
                arguments("double", 1L << 53, (1L << 53) + 1),
                arguments("double(9,1) unsigned", 1.5, 1.25),
                arguments("bigint", Long.MAX_VALUE, 1.5),
                arguments("tinyint(1)", text("17.00"), text("17.5")),
                arguments("decimal(20,0)", decimal("17.00"), decimal("17.17")),
                arguments("char(2)", text(" a"), text("a ")),
                arguments("varchar(2)", text("ø "), text("ab ")),
                arguments("time", 1000, 1500),
                arguments("datetime(1)", time("10:00:00.5"), time("10:00:00.55")),
                arguments("datetime", text("2026-01-31 10:00:01.0"), text("2026-01-31 10:00:00.5")),
                arguments("date", time("00:00:00"), time("00:00:01")),
                arguments("date", text("2026-01-31 00:00:00"), text("2026-01-31 10:00")));
    }

    @ParameterizedTest
    @MethodSource("keptAndAltered")
    void knowsWhatMySqlChangesWithNoError(String type, Object kept, Object altered) {
        assertThat(new Rounding(type).alters(kept)).isFalse();
        assertThat(new Rounding(type).alters(altered)).isTrue();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            DECIMAL(38, 2) | decimal(14,2) | ALL
            DECIMAL(12, 2) | double        | ALL
            DOUBLE         | double        | ALL
            FLOAT          | double        | ALL
            BIGINT         | int unsigned  | ALL
            TIMESTAMP(3)   | datetime(3)   | ALL
            STRING         | json          | ALL
            DOUBLE         | float         | SOME
            DOUBLE         | decimal(9,4)  | SOME
            BIGINT         | double        | SOME
            TIMESTAMP(3)   | datetime      | SOME
            STRING         | char(2)       | SOME
            DECIMAL(20, 2) | decimal(20,0) | TOO_COARSE
            DECIMAL(20, 2) | bigint        | TOO_COARSE
            DOUBLE         | int           | TOO_COARSE
            """)
    void weighsADeclaredType(String declared, String type, Rounding.Fit fit) {
        assertThat(new Rounding(type)
                        .fit(LogicalTypeParser.parse(declared, getClass().getClassLoader())))
                .isEqualTo(fit);
    }

    private static StringData text(String text) {
        return StringData.fromString(text);
    }

    private static DecimalData decimal(String digits) {
        return DecimalData.fromBigDecimal(new BigDecimal(digits), 20, 2);
    }

    private static TimestampData time(String ofDay) {
        return TimestampData.fromLocalDateTime(LocalDateTime.parse("2026-01-31T" + ofDay));
    }
}
