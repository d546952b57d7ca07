package dev.tailrace.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Other tests are worth only as much as the judge that they rely on. */
final class FoldIT {
    private static final String WHOLE = "{\"id\":1,\"n\":2}";
    private static final String NARROW = "{\"id\":1}";

    @RegisterExtension
    final RealServers servers = new RealServers();

    @BeforeEach
    void createTable() throws SQLException {
        servers.sql("CREATE TABLE t (id INT PRIMARY KEY, n INT)", "INSERT INTO t VALUES (1, 2)");
    }

    @Test
    void refusesARowThatLacksAColumn() throws Exception {
        assertThat(differences(Fold.of(history(null, WHOLE)))).isEmpty();
        assertThatThrownBy(() -> differences(Fold.of(history(null, NARROW))))
                .hasMessageContaining("lacks the column n");
    }

    @Test
    void refusesAColumnThatOnlyOneOfTwoNeighboursHas() throws Exception {
        for (List<ConsumerRecord<String, String>> messages :
                List.of(history(null, WHOLE, NARROW, WHOLE), history(null, NARROW, WHOLE, WHOLE))) {
            assertThatThrownBy(() -> Fold.of(messages)).hasMessageContaining("follows");
        }
    }

    @Test
    void findsAWrongValue() throws Exception {
        String wrong = "{\"id\":1,\"n\":3}";
        assertThat(differences(Fold.of(history(null, wrong))))
                .containsExactly("only in the table: [1, 2]", "only in the topic: [1, 3]");
        assertThatThrownBy(() -> Fold.of(history(null, WHOLE, wrong, WHOLE))).hasMessageContaining("follows");
    }

    private List<String> differences(Fold fold) throws SQLException {
        return fold.differencesTo(servers.mysql, servers.database, "t");
    }

    /** One row's changes, each as its before and its after. */
    private static List<ConsumerRecord<String, String>> history(String... sides) {
        return Stream.iterate(0, side -> side < sides.length, side -> side + 2)
                .map(side -> "{\"before\":%s,\"after\":%s}".formatted(sides[side], sides[side + 1]))
                .map(change -> new ConsumerRecord<>("t", 0, 0, NARROW, change))
                .toList();
    }
}
