package dev.tailrace.descriptor.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class ServerCheckTest {
    @ParameterizedTest
    @CsvSource({
        "8.0.33 Source distribution, true", "8.4.2-2 Percona Server, true", "9.6.0 MySQL Community Server, true",
        "5.7.44-log MySQL Community Server, false", "8.0.11-TiDB-v8.1.0 TiDB Server, false",
                "10.11.6-MariaDB Debian 12, false"
    })
    void knowsMySql8And9FromTheRest(String banner, boolean supported) {
        assertThat(ServerCheck.isSupported(banner)).isEqualTo(supported);
    }
}
