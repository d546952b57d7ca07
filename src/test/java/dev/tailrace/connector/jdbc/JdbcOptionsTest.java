package dev.tailrace.connector.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class JdbcOptionsTest {
    private static final String URL = "jdbc:mysql://mysql/shop";

    @Test
    void theUsersParametersWinOverTheDefaults() {
        assertThat(withDefaults(URL))
                .isEqualTo(
                        URL
                                + "?allowPublicKeyRetrieval=true&rewriteBatchedStatements=true&connectTimeout=5000&socketTimeout=60000");
        assertThat(withDefaults(URL + "?connectTimeout=1"))
                .isEqualTo(
                        URL
                                + "?connectTimeout=1&allowPublicKeyRetrieval=true&rewriteBatchedStatements=true&socketTimeout=60000");
    }

    @ParameterizedTest
    @ValueSource(strings = {"true", "TRUE", "yes"})
    void anUpdateAlwaysCountsTheRowsThatItFound(String truth) {
        assertThat(withDefaults(URL + "?useAffectedRows=" + truth)).startsWith(URL + "?useAffectedRows=false&");
    }

    private static String withDefaults(String url) {
        return JdbcOptions.withDefaults(Map.of("url", url)).get("url");
    }
}
