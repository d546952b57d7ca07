package dev.tailrace.connector.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.math.BigDecimal;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class DecimalWriterTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "0",
                "0.00",
                "7",
                "-10",
                "0.05",
                "-0.05",
                "120.50",
                "999999999999999999",
                "-999999999999999999",
                "-0.999999999999999999",
                "0.000000000000000001",
                "-9999999999999999999",
                "0.0000000000000000001"
            })
    void everyDigitOfTheScaleIsWritten(String digits) throws IOException {
        BigDecimal number = new BigDecimal(digits);
        int precision = Math.max(number.precision(), number.scale());
        MessageWriter writer =
                new MessageWriter(RowType.of(new DecimalType(precision, number.scale())), JsonOptions.DEFAULT);

        byte[] message = writer.plain(GenericRowData.of(DecimalData.fromBigDecimal(number, precision, number.scale())));

        assertThat(new String(message, UTF_8)).isEqualTo("{\"f0\":" + digits + "}");
    }
}
