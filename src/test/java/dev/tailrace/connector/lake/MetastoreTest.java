package dev.tailrace.connector.lake;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.apache.flink.core.fs.Path;
import org.apache.hadoop.hive.metastore.api.Table;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class MetastoreTest {
    @ParameterizedTest
    @CsvSource(textBlock = """
            hdfs://one:8020/lake/t, hdfs:///lake/t,         true
            hdfs://one:8020/lake/t, hdfs://one:8020/lake/t, true
            hdfs://one:8020/lake/t, hdfs://two:8020/lake/t, false
            hdfs://one:8020/lake/t, hdfs:///lake/u,         false
            hdfs://one:8020/lake/t, /lake/t,                false
            file:/lake/t,           /lake/t/,               true
            """)
    void aLocationWithNoHostStandsForAnyNameNode(String stored, String written, boolean same) {
        Table entry = Metastore.describe("d", "t", Metastore.parquet(new Path(stored), List.of()), List.of(), Map.of());

        assertThat(Metastore.isAt(entry, Locations.of(written))).isEqualTo(same);
    }
}
