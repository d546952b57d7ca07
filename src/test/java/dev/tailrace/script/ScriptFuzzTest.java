package dev.tailrace.script;

import static dev.tailrace.script.ScriptReaderTest.read;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import dev.tailrace.problem.ProblemException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** Properties of the script's own parsers, on random text. {@code -Dseed} draws other text. */
final class ScriptFuzzTest {
    private static final int ROUNDS = 20_000;
    private static final Splitter WORDS = Splitter.on(' ');
    private static final List<String> PIECES = Splitter.on('|')
            .splitToList(
                    "'|`|\"|;|--|//|/*|*/|/*+|${|$|}|V|:-|:|\\|\n|\r| |(|)|<|>|,|=|\uD83D\uDE00|WITH |INSERT |SELECT |SET |RESET |END|BEGIN STATEMENT SET");
    private static final List<String> GAPS =
            List.of(" ", "\t", "\r\n", "\u00A0", "\u3000", " \u200B", " -- it's; ${NOPE}\r", " /* ' ; ` */ ");
    private static final String HIVE =
            "CREATE EXTERNAL TABLE IF NOT EXISTS t ( a STRUCT < b : INT , c : DOUBLE PRECISION > , d DECIMAL ( 5 , 2 ) COMMENT \"x\" ) "
                    + "COMMENT 'y' PARTITIONED BY ( p STRING , q INT ) STORED AS parquet LOCATION '/z' TBLPROPERTIES ( 'k' = ';' ) ; "
                    + "WITH w AS ( SELECT 1 ) INSERT INTO t SELECT * FROM w ; INSERT OVERWRITE TABLE t PARTITION ( p = 'v' , q ) SELECT * FROM t";
    private static final String DIALECT = "SET table.sql-dialect=hive;";

    private final Random random = new Random(Long.getLong("seed", 1));

    @Test
    void anyTextIsReadOrRefusedAtItsPlace() {
        assertReadOrRefused(() -> some(PIECES, 12));
    }

    @Test
    void damagedHiveStatementsAreReadOrRefusedAtTheirPlace() {
        List<String> words = WORDS.splitToList(HIVE);
        assertReadOrRefused(() -> {
            List<String> damaged = new ArrayList<>(words);
            for (int slips = random.nextInt(1, 4); slips > 0; slips--) {
                int start = random.nextInt(damaged.size());
                List<String> stretch = damaged.subList(start, Math.min(damaged.size(), start + random.nextInt(4)));
                stretch.clear();
                stretch.add(some(random.nextBoolean() ? words : PIECES, 2));
            }
            return DIALECT + String.join(" ", damaged);
        });
    }

    @Test
    void blanksAndCommentsChangeNothing() {
        List<String> clean = read(DIALECT + HIVE, Map.of());
        assertThat(clean).hasSize(4);
        for (int round = 0; round < ROUNDS / 10; round++) {
            String script = DIALECT
                    + WORDS.splitToStream(HIVE)
                            .map(word -> word + " " + some(GAPS, 3))
                            .collect(joining());
            assertThat(read(script, Map.of())).as(script).isEqualTo(clean);
        }
    }

    @Test
    void aQuotedVariableIsOneStringWithItsValue() {
        for (int round = 0; round < ROUNDS; round++) {
            String value = some(PIECES, 8);
            List<String> steps = read(DIALECT + "SELECT '${V}' , \"${V}\"", Map.of("V", value));

            assertThat(steps).as(value).hasSize(2);
            assertThat(Lexer.tokens(new ScriptFile("filled", steps.get(1))))
                    .map(Token::unquoted)
                    .containsExactly("SELECT", value, ",", value);
        }
    }

    private static void assertReadOrRefused(Supplier<String> scripts) {
        int refused = 0;
        for (int round = 0; round < ROUNDS; round++) {
            String script = scripts.get();
            try {
                read(script, Map.of("V", "value"));
            } catch (RuntimeException e) {
                assertThat(e).as(script).isInstanceOf(ProblemException.class).hasMessageStartingWith("s.sql:");
                refused++;
            }
        }
        assertThat(refused).isBetween(ROUNDS / 10, ROUNDS * 9 / 10);
    }

    private String some(List<String> pieces, int bound) {
        return random.ints(random.nextInt(bound), 0, pieces.size())
                .mapToObj(pieces::get)
                .collect(joining());
    }
}
