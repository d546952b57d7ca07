package dev.tailrace.connector.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.util.List;
import org.apache.flink.table.data.GenericRowData;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

final class KeyColumnTest {
    static List<Arguments> keptAndRounded() {
        return List.of(
                arguments("float", 0.1, 0.100000001),
                arguments("float", 0.1f, 1e300),
                arguments("float", 16_777_216, 16_777_217),
                arguments("float(7,2)", 1.25f, 1.125f),
                arguments("double", 1L << 53, (1L << 53) + 1),
                arguments("double(9,1) unsigned", 1.5, 1.25),
                arguments("bigint", Long.MAX_VALUE, 1.5));
    }

    @ParameterizedTest
    @MethodSource("keptAndRounded")
    void noTwoNumbersShareAStoredKey(String type, Number kept, Number rounded) {
        KeyColumn column = new KeyColumn(
                0, "`k`", row -> ((GenericRowData) row).getField(0), type, false, KeyColumn.fractionDigits(type));

        assertThat(column.wouldAlter(GenericRowData.of(kept))).isFalse();
        assertThat(column.wouldAlter(GenericRowData.of(rounded))).isTrue();
    }
}
