package dev.tailrace.connector.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import java.io.IOException;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

final class MessageReaderTest {
    static final RowType TYPE = type(
            "n BIGINT, d DECIMAL(12,2), f FLOAT, s STRING, b BYTES, dt DATE, t TIME(3), ts TIMESTAMP(6), tz TIMESTAMP_LTZ(3), a ARRAY<INT>, m MAP<STRING, BOOLEAN>");
    static final String MESSAGE = """
            {"data":{"n":9007199254740993,"d":300.00,"f":7.654321,"s":"\\"å\\n😀","b":"AP8=","dt":"0001-01-01","t":"01:02:03.004",\
            "ts":"1969-12-31 23:59:59.000004","tz":"2026-01-31 10:00:00.25Z","a":[1,null],"m":{"k":true}},"op":"%s"}""";

    @ParameterizedTest
    @EnumSource(RowKind.class)
    void writesWhatItReads(RowKind kind) throws IOException {
        String message = MESSAGE.formatted(kind.shortString());

        RowData row = Iterables.getOnlyElement(reader(TYPE).changelog(message.getBytes(UTF_8)));

        assertThat(row.getRowKind()).isEqualTo(kind);
        assertThat(new String(new MessageWriter(TYPE, JsonOptions.DEFAULT).changelog(row, kind), UTF_8))
                .isEqualTo(message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            INT              | " 12"                        | 12
            INT              | 12.0                         | 12
            DOUBLE           | "-Infinity"                  | "-Infinity"
            FLOAT            | " 1.5E3"                     | 1500.0
            BOOLEAN          | 2                            | true
            DECIMAL(5,2)     | 3E+2                         | 300.00
            STRING           | {"a": [1.50]}                | "{\\"a\\":[1.50]}"
            TIMESTAMP(3)     | "2026-01-31T10:00:00"        | "2026-01-31 10:00:00"
            TIMESTAMP_LTZ(3) | "2026-01-31T10:00:00+01:00"  | "2026-01-31 09:00:00Z"
            """)
    void takesValuesAsProducersWriteThem(String type, String written, String read) throws IOException {
        RowType row = type("v " + type);
        assertThat(json(
                        row,
                        reader(row).plain(("\uFEFF{\"other\": [{}], \"v\": " + written + "}\r\n").getBytes(UTF_8))))
                .isEqualTo("{\"v\":" + read + "}");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            INT          | {"v":"secret"}
            INT          | {"v":4000000000}
            INT          | {"v":1.5}
            BIGINT       | {"v":1e999999999}
            BIGINT       | {"v":[1]}
            FLOAT        | {"v":1e39}
            DOUBLE       | {"v":-1e999}
            DOUBLE       | {"v":"7d"}
            DOUBLE       | {"v":"0x1p3"}
            INT NOT NULL | {}
            ARRAY<INT NOT NULL>       | {"v":[1,null]}
            MAP<STRING, INT NOT NULL> | {"v":{"k":null}}
            MULTISET<STRING>          | {"v":{"k":null}}
            DECIMAL(3,1) | {"v":100}
            BOOLEAN      | {"v":"secret"}
            DATE         | {"v":"2026-02-30"}
            TIMESTAMP    | {"v":"2026-02-30 10:00:00"}
            TIMESTAMP    | {"v":"2026-01-31 10:00:00+01:00"}
            TIMESTAMP    | {"v":"2026-01-31 10:00:00 secret"}
            TIMESTAMP_LTZ | {"v":"2026-01-31 10:00:00"}
            INT          | {secret
            INT          | {"v":1} secret
            INT          | [{"v":1}, "secret"]
            INT          | "secret"
            """)
    void usesAMessageWholeOrNotAtAll(String type, String message) {
        assertThatThrownBy(() -> reader(type("v " + type)).plain(message.getBytes(UTF_8)))
                .isInstanceOf(UnreadableMessage.class)
                .hasMessageNotContaining("secret");
    }

    @ParameterizedTest
    @ValueSource(strings = {"{%1$s,%2$s}", "{%2$s,%1$s}"})
    void debeziumsSchemaGivesTheScaleAndTheUnitWhereverItStands(String order) throws IOException {
        RowType row = type("d DECIMAL(12,4), ts TIMESTAMP(6)");
        String schema = """
    "schema":{"fields":[{"field":"after","fields":[
    {"field":"d","name":"org.apache.kafka.connect.data.Decimal","parameters":{"scale":"2"}},
    {"field":"ts","name":"io.debezium.time.Timestamp"}]}]}""";
        String payload = """
    "payload":{"before":null,"after":{"d":"dTA=","ts":1500},"op":"r"}""";

        assertThat(json(
                        row,
                        reader(row).debezium(order.formatted(schema, payload).getBytes(UTF_8))))
                .isEqualTo("{\"d\":300.0000,\"ts\":\"1970-01-01 00:00:01.5\"}");
    }

    private static MessageReader reader(RowType type) {
        return new MessageReader(type, false, List.of());
    }

    private static String json(RowType type, List<RowData> rows) throws IOException {
        return new String(new MessageWriter(type, JsonOptions.DEFAULT).plain(Iterables.getOnlyElement(rows)), UTF_8);
    }

    private static RowType type(String fields) {
        return (RowType) LogicalTypeParser.parse("ROW<" + fields + ">", MessageReaderTest.class.getClassLoader());
    }
}
