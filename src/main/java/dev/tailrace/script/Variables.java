package dev.tailrace.script;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.CharMatcher;
import dev.tailrace.problem.Problem;
import dev.tailrace.problem.ProblemException;
import dev.tailrace.problem.Secrets;
import dev.tailrace.script.Token.Kind;
import dev.tailrace.settings.Environment;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Fills in {@code ${NAME}} and {@code ${NAME:-default}} so that a value can never become SQL. */
final class Variables {
    private static final Pattern REFERENCE = Pattern.compile("\\$(\\$)?\\{([^}]*)}");
    private static final Pattern NAME_AND_DEFAULT = Pattern.compile("([A-Za-z_]\\w*)(?::-(.*))?", Pattern.DOTALL);
    private static final Pattern NUMBER_OR_NAME = Pattern.compile("-?\\d+(\\.\\d+)?|[\\p{L}\\d_]+(\\.[\\p{L}\\d_]+)*");

    private final ScriptFile file;
    private final Environment environment;
    private final Secrets secrets;
    private final Set<String> reported = new HashSet<>();
    private final List<Problem> problems = new ArrayList<>();

    Variables(ScriptFile file, Environment environment, Secrets secrets) {
        this.file = file;
        this.environment = environment;
        this.secrets = secrets;
    }

    List<Token> fill(List<Token> tokens) {
        List<Token> filled = tokens.stream().map(this::fill).toList();
        ProblemException.throwIfAny(problems);
        return filled;
    }

    /** Outside quotes nothing can be escaped, so only a value that is one number or one name may stand in SQL. */
    static void checkUnquoted(ScriptFile file, List<Token> statement) {
        for (Token token : statement) {
            if (token.kind() == Kind.VARIABLE
                    && !NUMBER_OR_NAME.matcher(token.text()).matches()) {
                String written = file.text().substring(token.start(), token.end());
                throw file.problem(
                                token.start(),
                                "%s stands outside quotes, and its value is neither a number nor a plain name"
                                        .formatted(written),
                                "write '%s' for a string, or `%s` for a name".formatted(written, written))
                        .toException();
            }
        }
    }

    private Token fill(Token token) {
        return switch (token.kind()) {
            case STRING, HINT -> replace(token, value -> value.replace("'", "''"));
            case DOUBLE_QUOTED -> replace(token, value -> value.replace("\"", "\"\""));
            case QUOTED_NAME -> replace(token, value -> value.replace("`", "``"));
            case VARIABLE -> replace(token, UnaryOperator.identity());
            case WORD, SYMBOL -> token;
        };
    }

    private Token replace(Token token, UnaryOperator<String> escape) {
        return token.withText(REFERENCE
                .matcher(token.text())
                .replaceAll(match -> Matcher.quoteReplacement(
                        match.group(1) != null ? match.group().substring(1) : valueOf(token, match, escape))));
    }

    private String valueOf(Token token, MatchResult match, UnaryOperator<String> escape) {
        int offset = token.start() + match.start();
        Matcher reference = NAME_AND_DEFAULT.matcher(match.group(2));
        if (!reference.matches()) {
            problems.add(file.problem(
                    offset,
                    "this is not a variable's name",
                    "write ${NAME} or ${NAME:-default}; $${ stands for a plain ${"));
            return "";
        }
        String name = reference.group(1);
        String fallback = reference.group(2);
        Optional<String> value = environment.lookUp(name).filter(found -> fallback == null || !found.isEmpty());
        if (value.isPresent()) {
            secrets.noteIfSecret(name, value.get());
            if (token.kind() == Kind.HINT
                    && !isInsideString(token.text(), match.start())
                    && !NUMBER_OR_NAME.matcher(value.get()).matches()) {
                problems.add(file.problem(
                        offset,
                        "${%s} stands outside quotes in a hint".formatted(name),
                        "write '${%s}'".formatted(name)));
            }
            return escape.apply(value.get());
        }
        if (fallback == null && reported.add(name)) {
            problems.add(file.problem(
                    offset,
                    "the variable %s is not set".formatted(name),
                    "set %s in the environment, or write ${%s:-default}".formatted(name, name)));
        }
        return requireNonNullElse(fallback, "");
    }

    private static boolean isInsideString(String text, int offset) {
        return CharMatcher.is('\'').countIn(text.substring(0, offset)) % 2 == 1;
    }
}
