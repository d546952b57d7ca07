package dev.tailrace.script;

import dev.tailrace.problem.ProblemException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** Turns the statements that Hive writes differently into Flink's. Tokens keep their places in the user's file. */
final class HiveDialect {
    private static final Map<String, String> TYPES =
            Map.of("TIMESTAMP", "TIMESTAMP(9)", "BINARY", "BYTES", "STRUCT", "ROW", "PRECISION", "");

    private final ScriptFile file;
    private final List<Token> tokens;
    private final List<Token> flink = new ArrayList<>();
    private int position;

    private HiveDialect(ScriptFile file, List<Token> tokens) {
        this.file = file;
        this.tokens = tokens;
    }

    static List<Token> toFlink(ScriptFile file, List<Token> statement) {
        HiveDialect dialect = new HiveDialect(
                file, statement.stream().map(HiveDialect::singleQuoted).toList());
        if (dialect.copy("INSERT")) {
            dialect.insert();
        }
        // People forget to switch back before a table of Flink's own.
        else if (dialect.copy("CREATE") && !hasConnector(statement) && dialect.opensTable()) {
            dialect.createTable();
        }
        dialect.flink.addAll(dialect.tokens.subList(dialect.position, dialect.tokens.size()));
        return dialect.flink;
    }

    private static boolean hasConnector(List<Token> statement) {
        return statement.stream().anyMatch(token -> token.is("WITH"))
                && statement.stream().noneMatch(token -> token.is("STORED"));
    }

    private static Token singleQuoted(Token token) {
        return token.kind() != Token.Kind.DOUBLE_QUOTED
                ? token
                : new Token(
                        Token.Kind.STRING, "'" + token.unquoted().replace("'", "''") + "'", token.start(), token.end());
    }

    /** Hive reserves fewer words than Flink. */
    private static Token quoted(Token name) {
        return name.kind() == Token.Kind.WORD ? name.withText("`" + name.text() + "`") : name;
    }

    private boolean opensTable() {
        skip("EXTERNAL");
        return copy("TABLE");
    }

    /** Flink names only the partition columns that have a fixed value. */
    private void insert() {
        while (position < tokens.size()
                && !isAt("(")
                && !isAt("SELECT")
                && !isAt("VALUES")
                && !isAt("WITH")
                && !isAt("PARTITION")) {
            if (!skip("TABLE")) {
                flink.add(next());
            }
        }
        if (skip("PARTITION")) {
            List<List<Token>> fixed = list().stream()
                    .filter(entry -> entry.size() > 1)
                    .map(entry -> Stream.concat(
                                    Stream.of(quoted(entry.get(0))),
                                    entry.stream().skip(1))
                            .toList())
                    .toList();
            if (!fixed.isEmpty()) {
                addList("PARTITION (", fixed);
            }
        }
    }

    private void createTable() {
        while (!isAt("(")) {
            if (isAt("AS") || isAt("LIKE") || isAt("STORED")) {
                throw refusal("a Hive table needs its columns here", "list them, and fill the table with an INSERT");
            }
            flink.add(next());
        }
        List<List<Token>> columns = new ArrayList<>(columns());
        List<List<Token>> partitionColumns = List.of();
        List<List<Token>> options = new ArrayList<>(List.of(List.of(made("'connector' = 'hive'"))));
        boolean parquet = false;
        while (position < tokens.size()) {
            if (skip("COMMENT")) {
                options.add(List.of(made("'comment' ="), next()));
            } else if (skip("LOCATION")) {
                options.add(List.of(made("'path' ="), next()));
            } else if (skip("TBLPROPERTIES")) {
                options.addAll(list());
            } else if (skip("PARTITIONED") && skip("BY")) {
                partitionColumns = columns();
            } else if (skip("STORED") && skip("AS")) {
                parquet = skip("PARQUET") || skip("PARQUETFILE");
                if (!parquet) {
                    throw refusal("Hive tables are stored as Parquet here", "write STORED AS parquet");
                }
            } else {
                throw refusal(
                        "this clause is not read",
                        "keep to COMMENT, PARTITIONED BY, STORED AS parquet, LOCATION and TBLPROPERTIES");
            }
        }
        if (!parquet) {
            throw refusal("Hive would store this table as text", "add STORED AS parquet");
        }
        columns.addAll(partitionColumns);
        addList("(", columns);
        if (!partitionColumns.isEmpty()) {
            addList(
                    "PARTITIONED BY (",
                    partitionColumns.stream()
                            .map(column -> column.subList(0, 1))
                            .toList());
        }
        addList("WITH (", options);
    }

    private List<List<Token>> columns() {
        return list().stream().map(this::column).toList();
    }

    private List<Token> column(List<Token> written) {
        if (written.size() < 2) {
            throw file.problem(
                            written.get(0).start(),
                            "this column has no type",
                            "write its name and its type, such as dt STRING")
                    .toException();
        }
        List<Token> column = new ArrayList<>();
        for (int index = 0; index < written.size(); index++) {
            Token token = written.get(index);
            Token following = written.get(Math.min(index + 1, written.size() - 1));
            if (index == 0 || following.is(":")) {
                column.add(quoted(token));
            } else if (token.is(":")) {
                column.add(token.withText(" "));
            } else {
                column.add(token.withText(
                        following.is("(")
                                ? token.text()
                                : TYPES.getOrDefault(token.text().toUpperCase(Locale.ROOT), token.text())));
            }
        }
        return column;
    }

    /** The entries between a pair of brackets. */
    private List<List<Token>> list() {
        if (!skip("(")) {
            throw refusal("a list must follow here", "open it with (");
        }
        List<List<Token>> entries = new ArrayList<>();
        int start = position;
        for (int depth = 1; depth > 0; position++) {
            Token token = peek();
            depth += token.is("(") || token.is("<") ? 1 : token.is(")") || token.is(">") ? -1 : 0;
            if (depth == 0 || (depth == 1 && token.is(","))) {
                if (position == start) {
                    throw refusal(
                            "syntax error: unexpected " + token.text(),
                            "remove it, or fill in what is missing before it");
                }
                entries.add(tokens.subList(start, position));
                start = position + 1;
            }
        }
        return entries;
    }

    private void addList(String opening, List<List<Token>> entries) {
        for (int index = 0; index < entries.size(); index++) {
            flink.add(made(index == 0 ? opening : ","));
            flink.addAll(entries.get(index));
        }
        flink.add(made(")"));
    }

    private Token made(String text) {
        return new Token(
                Token.Kind.SYMBOL,
                " " + text + " ",
                tokens.get(position - 1).start(),
                tokens.get(position - 1).end());
    }

    private boolean isAt(String word) {
        return position < tokens.size() && tokens.get(position).is(word);
    }

    private boolean skip(String word) {
        boolean found = isAt(word);
        position += found ? 1 : 0;
        return found;
    }

    private boolean copy(String word) {
        return isAt(word) && flink.add(next());
    }

    private Token next() {
        Token token = peek();
        position++;
        return token;
    }

    private Token peek() {
        if (position == tokens.size()) {
            throw refusal("syntax error: the statement ends too soon", "look for a bracket that is not closed");
        }
        return tokens.get(position);
    }

    private ProblemException refusal(String message, String fix) {
        return file.problem(tokens.get(Math.min(position, tokens.size() - 1)).start(), message, fix)
                .toException();
    }
}
