package dev.tailrace.script;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.tailrace.problem.Secrets;
import dev.tailrace.settings.Environment;
import dev.tailrace.settings.Jars;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Splits a script into statements and handles those that Flink leaves to its SQL client. */
public final class ScriptReader {
    private static final String DIALECT = "table.sql-dialect";

    private final ScriptFile file;
    private final List<Script.Step> steps = new ArrayList<>();
    private final List<Path> jars = new ArrayList<>();
    private @Nullable Token openSet;
    private List<Token> sharedWith = List.of();
    private boolean setHasInsert;
    private boolean hiveDialect;

    private ScriptReader(ScriptFile file) {
        this.file = file;
    }

    public static Script read(ScriptFile file, Environment environment, Secrets secrets) {
        List<Token> tokens = new Variables(file, environment, secrets).fill(Lexer.tokens(file));
        for (int index = 0; index + 2 < tokens.size(); index++) {
            if (tokens.get(index).kind() == Token.Kind.STRING
                    && tokens.get(index + 1).is("=")) {
                secrets.noteIfSecret(tokens.get(index).text(), plainText(tokens.subList(index + 2, index + 3)));
            }
        }
        return new ScriptReader(file).read(tokens);
    }

    /** For a generated script, which has no variables. */
    static Script readGenerated(ScriptFile file) {
        return new ScriptReader(file).read(Lexer.tokens(file));
    }

    private Script read(List<Token> tokens) {
        int start = 0;
        for (int index = 0; index <= tokens.size(); index++) {
            if (index == tokens.size() || tokens.get(index).is(";")) {
                statement(tokens.subList(start, index));
                start = index + 1;
            }
        }
        if (openSet != null) {
            throw file.problem(openSet.start(), "this statement set is never closed", "add END; behind its last INSERT")
                    .toException();
        }
        return new Script(file, List.copyOf(steps), List.copyOf(jars));
    }

    private void statement(List<Token> tokens) {
        if (tokens.isEmpty()) {
            return;
        }
        if (startsWith(tokens, "BEGIN", "STATEMENT", "SET")) {
            openSet(tokens, 3);
        } else if (startsWith(tokens, "EXECUTE", "STATEMENT", "SET", "BEGIN")) {
            openSet(tokens, 4);
        } else if (startsWith(tokens, "END") && tokens.size() == 1) {
            closeSet(tokens.get(0));
        } else if (startsWith(tokens, "EXECUTE", "INSERT")) {
            sql(tokens.subList(1, tokens.size()));
        } else if (startsWith(tokens, "ADD", "JAR") && tokens.size() > 2) {
            addJar(tokens.subList(2, tokens.size()));
        } else if (startsWith(tokens, "CREATE") && usingJar(tokens) > 0) {
            functionFromJars(tokens, usingJar(tokens));
        } else if (startsWith(tokens, "SET")) {
            set(tokens);
        } else if (startsWith(tokens, "RESET")) {
            Optional<String> key =
                    Optional.of(plainText(tokens.subList(1, tokens.size()))).filter(text -> !text.isEmpty());
            option(new Script.SetOption(
                    key, Optional.empty(), file.locate(tokens.get(0).start())));
        } else {
            sql(tokens);
        }
    }

    /** Where a function's USING JAR begins, or -1. */
    private static int usingJar(List<Token> tokens) {
        return IntStream.range(0, tokens.size())
                .filter(index -> startsWith(tokens.subList(index, tokens.size()), "USING", "JAR"))
                .findFirst()
                .orElse(-1);
    }

    private void functionFromJars(List<Token> tokens, int using) {
        int end = using;
        for (;
                end + 2 < tokens.size()
                        && (end == using || tokens.get(end).is(","))
                        && tokens.get(end + 1).is("JAR");
                end += 3) {
            addJar(tokens.subList(end + 2, end + 3));
        }
        sql(ImmutableList.copyOf(Iterables.concat(tokens.subList(0, using), tokens.subList(end, tokens.size()))));
    }

    private void addJar(List<Token> path) {
        try {
            jars.addAll(Jars.at(plainText(path)));
        } catch (IllegalArgumentException e) {
            throw file.problem(
                            path.get(0).start(),
                            "this jar cannot be used: " + e.getMessage(),
                            "name a jar on this machine")
                    .toException();
        }
    }

    private void openSet(List<Token> tokens, int keywords) {
        if (openSet != null) {
            throw file.problem(tokens.get(0).start(), "a statement set is already open", "add END; before this one")
                    .toException();
        }
        openSet = tokens.get(0);
        setHasInsert = false;
        statement(tokens.subList(keywords, tokens.size()));
    }

    private void closeSet(Token end) {
        if (openSet == null) {
            throw file.problem(
                            end.start(), "END closes no statement set", "remove it, or add BEGIN STATEMENT SET; above")
                    .toException();
        }
        openSet = null;
        sharedWith = List.of();
    }

    private void set(List<Token> tokens) {
        if (tokens.size() == 1) {
            return; // In the SQL client this only prints the options.
        }
        int equals = Iterables.indexOf(tokens, token -> token.is("="));
        Token last = tokens.get(tokens.size() - 1);
        if (equals < 2 || equals == tokens.size() - 1) {
            throw file.problem(tokens.get(0).start(), "SET needs a key and a value", "write SET 'key' = 'value';")
                    .toException();
        }
        if (file.text().substring(tokens.get(equals + 1).end(), last.end()).contains("\n")) {
            throw file.problem(tokens.get(0).start(), "this SET runs on into the next line", "end it with a semicolon")
                    .toException();
        }
        option(new Script.SetOption(
                Optional.of(plainText(tokens.subList(1, equals))),
                Optional.of(plainText(tokens.subList(equals + 1, tokens.size()))),
                file.locate(tokens.get(1).start())));
    }

    private void option(Script.SetOption option) {
        steps.add(option);
        if (option.key().orElse(DIALECT).equals(DIALECT)) {
            hiveDialect = option.value().filter("hive"::equalsIgnoreCase).isPresent();
        }
    }

    private void sql(List<Token> written) {
        Variables.checkUnquoted(file, written);
        List<Token> tokens = hiveDialect ? HiveDialect.toFlink(file, written) : written;
        int clauseEnd = WithClause.endBeforeInsert(tokens, openSet != null);
        List<Token> with = WithClause.join(sharedWith, tokens.subList(0, clauseEnd));
        List<Token> rest = tokens.subList(clauseEnd, tokens.size());
        if (openSet != null && (!setHasInsert || rest.isEmpty())) {
            sharedWith = with;
        }
        setHasInsert |= !rest.isEmpty();
        if (!rest.isEmpty()) {
            steps.add(new Sql(file, startsWith(rest, "INSERT") ? WithClause.moveInto(with, rest) : rest));
        }
    }

    private static boolean startsWith(List<Token> tokens, String... keywords) {
        return tokens.size() >= keywords.length
                && IntStream.range(0, keywords.length)
                        .allMatch(index -> tokens.get(index).is(keywords[index]));
    }

    /** The text of a key or value that may or may not be quoted. */
    private static String plainText(List<Token> tokens) {
        StringBuilder text = new StringBuilder();
        for (int index = 0; index < tokens.size(); index++) {
            Token token = tokens.get(index);
            if (index > 0 && tokens.get(index - 1).end() != token.start()) {
                text.append(' ');
            }
            text.append(token.unquoted());
        }
        return text.toString();
    }
}
