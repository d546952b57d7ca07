package dev.tailrace.script;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.CharMatcher;
import dev.tailrace.problem.Location;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** One statement for Flink's parser. It is all on one line, and maps positions in it back to the user's file. */
public final class Sql implements Script.Step {
    private final ScriptFile file;
    private final String text;
    private final NavigableMap<Integer, Token> tokensByOffset = new TreeMap<>();

    Sql(ScriptFile file, List<Token> tokens) {
        this.file = file;
        StringBuilder joined = new StringBuilder();
        int previousEnd = tokens.get(0).start();
        for (Token token : tokens) {
            // Touching tokens such as `<=` or `1.5` must go on touching, but `-` and a value of -1 must not.
            if (token.start() != previousEnd
                    || (token.kind() == Token.Kind.VARIABLE && token.text().startsWith("-"))) {
                joined.append(' ');
            }
            tokensByOffset.put(joined.length(), token);
            joined.append(token.text());
            previousEnd = token.end();
        }
        this.text = joined.toString();
    }

    public String text() {
        return text;
    }

    /** Whether it is an INSERT or a query. */
    public boolean givesRows() {
        Token first = tokensByOffset.firstEntry().getValue();
        return Stream.of("INSERT", "SELECT", "WITH", "VALUES", "(").anyMatch(first::is);
    }

    public Location location() {
        return locate(0);
    }

    /** Where a position in {@link #text()} was written. Only a string with a line break makes a second line. */
    public Location locate(int line, int column) {
        int lineStart = 0;
        for (int passed = 1; passed < line; passed++) {
            lineStart = text.indexOf('\n', lineStart) + 1;
        }
        return locate(lineStart + Math.max(column, 1) - 1);
    }

    /** Where a name or an option's key is first written, or else where the statement starts. */
    public Location locateName(String name) {
        return tokensByOffset.values().stream()
                .filter(token -> CharMatcher.anyOf("'`").trimFrom(token.text()).equals(name))
                .findFirst()
                .map(token -> file.locate(token.start()))
                .orElseGet(this::location);
    }

    /** The names that the statement is made of. */
    public List<String> names() {
        return tokensByOffset.values().stream()
                .filter(token -> token.kind() == Token.Kind.WORD || token.kind() == Token.Kind.QUOTED_NAME)
                .map(token -> CharMatcher.is('`').trimFrom(token.text()))
                .toList();
    }

    private Location locate(int offset) {
        Map.Entry<Integer, Token> entry =
                requireNonNullElse(tokensByOffset.floorEntry(offset), tokensByOffset.firstEntry());
        Token token = entry.getValue();
        return file.locate(Math.min(token.start() + Math.max(0, offset - entry.getKey()), token.end() - 1));
    }
}
