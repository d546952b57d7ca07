package dev.tailrace.plan;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import dev.tailrace.problem.Causes;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Location;
import dev.tailrace.problem.Problem;
import dev.tailrace.problem.Suggestions;
import dev.tailrace.script.Sql;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.calcite.runtime.CalciteContextException;
import org.apache.calcite.sql.parser.SqlParseException;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.flink.sql.parser.error.SqlValidateException;

/** Boils Flink's pages of exceptions down to one sentence at one place in the user's file. */
final class SqlErrors {
    private static final Pattern ENCOUNTERED = Pattern.compile(
            "^(?:Encountered|Incorrect syntax near the keyword) [\"'](.*?)[\"'] at line", Pattern.DOTALL);
    private static final Pattern NOT_FOUND =
            Pattern.compile("(?:Column|Object|[Tt]able|identifier|Unknown target column) '`?([^'`]*)`?'");
    private static final Pattern UNKNOWN_OPTION = Pattern.compile("Unsupported options: (.*) Supported options: (.*)");
    private static final Pattern NAMED = Pattern.compile("['`]([^'` ]+)['`]");
    private static final int MOST_EXPECTED_SHOWN = 8;

    /** By words of Flink's message. */
    private static final Map<String, String> FIXES = Map.of(
            "unexpected correlate variable",
            "write the subquery as a JOIN; Flink cannot plan every one that refers to the outer query",
            "RANK() on streaming table",
            "use ROW_NUMBER(), with enough columns in its ORDER BY to break ties",
            "Sort on a non-time-attribute",
            "add a LIMIT, or sort where the result is read",
            "MONTH and YEAR time unit",
            "write GROUP BY DATE_FORMAT(time, 'yyyy-MM') into a table with a key",
            "Processing-time temporal join",
            "use an ordinary JOIN, or AS OF a column with a WATERMARK, or look the row up in a jdbc table",
            "doesn't support ENFORCED mode",
            "write PRIMARY KEY (...) NOT ENFORCED; MySQL's own DDL is for the mysql client",
            "Querying an unbounded table",
            "use `tailrace run` for a stream; a batch needs an end, such as 'scan.startup.mode' = 'snapshot' or 'scan.bounded.mode' = 'latest-offset'",
            "doesn't support defining PRIMARY KEY",
            "remove the key, or use a changelog format such as changelog-json, or upsert-kafka");

    private SqlErrors() {}

    static Problem inStatement(Throwable failure, Sql sql, List<String> knownNames) {
        if (isOverflow(failure)) {
            return problem("this statement is nested too deeply", "break it up with CREATE VIEW", sql.location());
        }
        Optional<SqlParseException> syntax = Causes.find(failure, SqlParseException.class);
        if (syntax.isPresent()) {
            return syntax(syntax.get(), sql);
        }
        String message = message(failure);
        Location location = Causes.find(failure, CalciteContextException.class)
                .map(context -> sql.locate(context.getPosLine(), context.getPosColumn()))
                .or(() -> Causes.find(failure, SqlValidateException.class)
                        .map(invalid -> locate(sql, invalid.getErrorPosition())))
                .orElseGet(sql::location);
        Matcher missing = NOT_FOUND.matcher(message);
        if (missing.find() && message.matches(".*(not found|[Cc]annot find|Unknown|not exist).*")) {
            location = location.equals(sql.location()) ? sql.locateName(missing.group(1)) : location;
            String fix = Suggestions.nearMiss(missing.group(1), knownNames)
                    .filter(near -> !near.equals(missing.group(1)))
                    .map(near -> "did you mean `%s`?".formatted(near))
                    .orElse("declare it above this statement, or correct the name; names are case-sensitive");
            return problem(message, fix, location);
        }
        if (message.matches("(?!Table sink).*(doesn't|does not) support consuming.*")) {
            return problem(
                    message.replaceFirst("^StreamPhysical", "").replaceFirst(" which is produced by node.*", ""),
                    "give it an input that only grows, such as a topic of plain JSON; or say it with GROUP BY and joins, which take updates",
                    location);
        }
        if (message.contains("doesn't support consuming")) {
            return problem(
                    message.replaceFirst(" which is produced by node (\\w+).*", ", which the query's $1 makes"),
                    "give the sink a changelog format such as changelog-json, or use upsert-kafka or a jdbc table with a primary key",
                    location);
        }
        return problem(message, knownFix(message).orElse("correct the statement"), location);
    }

    static Problem inDefinition(Throwable failure, Sql definition) {
        String message = message(failure);
        Matcher unknown = UNKNOWN_OPTION.matcher(message);
        if (unknown.find()) {
            List<String> options = Splitter.on(' ').omitEmptyStrings().splitToList(unknown.group(1));
            List<String> known = Splitter.on(' ').splitToList(unknown.group(2));
            List<String> nearest = Lists.transform(
                    options, option -> Suggestions.nearest(option, known).orElse(""));
            return problem(
                    "this connector has no option '%s'".formatted(String.join("', and no '", options)),
                    (options.size() == 1
                                    ? "remove it, or rename it; the nearest is '%s'"
                                    : "remove them, or rename them; the nearest are '%s'")
                            .formatted(String.join("' and '", nearest)),
                    definition.locateName(options.get(0)));
        }
        Matcher named = NAMED.matcher(message);
        return problem(
                message,
                knownFix(message).orElse("correct the table's definition"),
                named.find() ? definition.locateName(named.group(1)) : definition.location());
    }

    private static Optional<String> knownFix(String message) {
        return FIXES.keySet().stream().filter(message::contains).findFirst().map(FIXES::get);
    }

    private static Problem syntax(SqlParseException failure, Sql sql) {
        String message = requireNonNullElse(failure.getMessage(), "");
        Location location = failure.getPos() == null ? sql.location() : locate(sql, failure.getPos());
        Matcher encountered = ENCOUNTERED.matcher(message);
        if (!encountered.find()) {
            return problem(
                    "syntax error: "
                            + message.lines().findFirst().orElse("").replaceFirst(" at line \\d+, column \\d+", ""),
                    "correct the statement; strings take ' and names take `",
                    location);
        }
        String found = encountered.group(1).equals("<EOF>")
                ? "the statement ends too soon"
                : "unexpected " + encountered.group(1);
        Collection<String> expected = failure.getExpectedTokenNames();
        String fix = expected.isEmpty() || expected.contains("<IDENTIFIER>") || expected.size() > MOST_EXPECTED_SHOWN
                ? "look for a slip, or a missing comma or semicolon, here or just before; a keyword used as a name needs `backticks`"
                : "expected "
                        + expected.stream()
                                .map(token -> token.replace("\"", "").replace("<EOF>", ";"))
                                .collect(joining(" or "));
        return problem("syntax error: " + found, fix, location);
    }

    private static String message(Throwable failure) {
        return Causes.rootMessage(failure)
                .replace("default_catalog.default_database.", "")
                .replace("`default_catalog`.`default_database`.", "");
    }

    private static Location locate(Sql sql, SqlParserPos position) {
        return sql.locate(position.getLineNum(), position.getColumnNum());
    }

    private static Problem problem(String message, String fix, Location location) {
        return new Problem(ErrorCode.SCRIPT_INVALID, message, fix, location);
    }

    /** Flink's parser drops an overflow, by tripping over its missing message. */
    private static boolean isOverflow(Throwable failure) {
        return Causes.find(failure, StackOverflowError.class).isPresent()
                || (failure instanceof NullPointerException
                        && Causes.rootMessage(failure).contains("SqlParseException.getMessage()"));
    }
}
