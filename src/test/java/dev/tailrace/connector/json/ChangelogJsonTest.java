package dev.tailrace.connector.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.apache.flink.formats.common.TimestampFormat;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

final class ChangelogJsonTest {
    private static final RowType TYPE = (RowType) LogicalTypeParser.parse(
            "ROW<n BIGINT, d DECIMAL(12,2), f FLOAT, s STRING, b BYTES, dt DATE, ts TIMESTAMP(6), tz TIMESTAMP_LTZ(3), a ARRAY<INT>, m MAP<STRING, BOOLEAN>>",
            ChangelogJsonTest.class.getClassLoader());
    private static final String MESSAGE = """
            {"data":{"n":9007199254740993,"d":300.00,"f":7.654321,"s":"\\"å\\n😀","b":"AP8=","dt":"0001-01-01",\
            "ts":"1969-12-31 23:59:59.000004","tz":"2026-01-31 10:00:00.25Z","a":[1,null],"m":{"k":true}},"op":"%s"}""";

    @ParameterizedTest
    @EnumSource(RowKind.class)
    void writesWhatItReads(RowKind kind) throws Exception {
        String message = MESSAGE.formatted(kind.shortString());
        RowData row = decoder(false).deserialize(message.getBytes(UTF_8));
        assertThat(row.getRowKind()).isEqualTo(kind);
        assertThat(new String(new MessageWriter(TYPE, JsonOptions.DEFAULT).changelog(row, kind), UTF_8))
                .isEqualTo(message);
    }

    @Test
    void skipsATombstone() throws Exception {
        assertThat(decoder(false).deserialize(null)).isNull();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{oops",
                "{\"n\":1}",
                "{\"data\":{},\"op\":\"c\"}",
                "{\"data\":null,\"op\":\"+I\"}",
                "{\"data\":{\"n\":\"abc\"},\"op\":\"+I\"}"
            })
    void usesAMessageWholeOrNotAtAll(String message) throws Exception {
        assertThatThrownBy(() -> decoder(false).deserialize(message.getBytes(UTF_8)))
                .hasMessageContaining("RECORD_UNREADABLE");
        assertThat(decoder(true).deserialize(message.getBytes(UTF_8))).isNull();
    }

    private static ChangelogJsonDecoder decoder(boolean skipUnreadable) throws Exception {
        ChangelogJsonDecoder decoder =
                new ChangelogJsonDecoder(TYPE, InternalTypeInfo.of(TYPE), TimestampFormat.SQL, skipUnreadable);
        decoder.open(null);
        return decoder;
    }
}
