package dev.tailrace.connector.mysql.schema;

import dev.tailrace.connector.mysql.server.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A MySQL statement, or a part of one, read from left to right. */
public final class Tokens {
    private static final long ANSI_QUOTES = 1L << 2;
    private static final long NO_BACKSLASH_ESCAPES = 1L << 20;
    private static final long STRICT = 3L << 21;
    private static final String ESCAPES = "0bnrtZ";
    private static final String ESCAPED = "\0\b\n\r\t\032";

    /** The statement is not as we know it. */
    static final class Unreadable extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    /** A quoted name or a string is never a keyword. */
    private record Token(String text, boolean quoted) {
        boolean is(String keyword) {
            return !quoted && text.equalsIgnoreCase(keyword);
        }
    }

    private final List<Token> tokens;
    private final long sqlMode;
    private int next;

    private Tokens(List<Token> tokens, long sqlMode) {
        this.tokens = tokens;
        this.sqlMode = sqlMode;
    }

    public static Tokens of(String sql, long sqlMode) {
        Tokens all = new Tokens(new ArrayList<>(), sqlMode);
        int at = 0;
        while (at < sql.length()) {
            at = all.scan(sql, at);
        }
        return all;
    }

    boolean isStrict() {
        return (sqlMode & STRICT) != 0;
    }

    boolean hasMore() {
        return next < tokens.size();
    }

    /** Whether one of the keywords comes next. */
    boolean at(String... keywords) {
        return hasMore() && Stream.of(keywords).anyMatch(tokens.get(next)::is);
    }

    boolean atQuoted() {
        return hasMore() && tokens.get(next).quoted();
    }

    /** Passes the keywords if they all come next, in this order. */
    public boolean take(String... keywords) {
        for (int index = 0; index < keywords.length; index++) {
            if (next + index >= tokens.size() || !tokens.get(next + index).is(keywords[index])) {
                return false;
            }
        }
        next += keywords.length;
        return true;
    }

    /** Passes as many of the keywords as come next, in any order. */
    void skip(String... keywords) {
        while (at(keywords)) {
            next++;
        }
    }

    /** The next token, without its quotes. */
    public String text() {
        if (!hasMore()) {
            throw new Unreadable();
        }
        return tokens.get(next++).text();
    }

    TableName table(String defaultDatabase) {
        String first = text();
        return take(".") ? new TableName(first, text()) : new TableName(defaultDatabase, first);
    }

    /** What stands before the first of the keywords outside parentheses. That keyword comes next. */
    Tokens until(String... keywords) {
        int from = next;
        for (int depth = 0; hasMore() && (depth > 0 || !at(keywords)); next++) {
            depth += tokens.get(next).is("(") ? 1 : tokens.get(next).is(")") ? -1 : 0;
        }
        return new Tokens(tokens.subList(from, next), sqlMode);
    }

    /** Whether the keywords stand anywhere in the rest, outside parentheses. */
    boolean contains(String... keywords) {
        return behind(keywords).isPresent();
    }

    Optional<Tokens> behind(String... keywords) {
        Tokens rest = new Tokens(tokens.subList(next, tokens.size()), sqlMode);
        for (rest.until(keywords[0]); rest.hasMore(); rest.until(keywords[0])) {
            if (rest.take(keywords)) {
                return Optional.of(rest);
            }
            rest.next++;
        }
        return Optional.empty();
    }

    /** The rest, cut at its commas. */
    List<Tokens> items() {
        List<Tokens> items = new ArrayList<>();
        do {
            items.add(until(","));
        } while (take(","));
        return items;
    }

    /** The items in the parentheses that come next; none if no parenthesis does. */
    List<Tokens> arguments() {
        if (!take("(")) {
            return List.of();
        }
        List<Tokens> items = until(")").items();
        take(")");
        return items;
    }

    private int scan(String sql, int at) {
        char first = sql.charAt(at);
        if (first <= ' ') {
            return at + 1;
        }
        if (first == '#' || (sql.startsWith("--", at) && (at + 2 == sql.length() || sql.charAt(at + 2) <= ' '))) {
            return endOf(sql, "\n", at);
        }
        if (sql.startsWith("/*!", at)) {
            // The server has turned the versioned comments that it did not run into plain ones.
            int end = at + 3;
            while (end < sql.length() && Character.isDigit(sql.charAt(end))) {
                end++;
            }
            return end;
        }
        if (sql.startsWith("*/", at) && !sql.startsWith("*/*", at)) {
            return at + 2;
        }
        if (sql.startsWith("/*", at)) {
            return endOf(sql, "*/", at + 2);
        }
        if (first == '`' || first == '\'' || first == '"') {
            return scanQuoted(sql, at);
        }
        int end = at + 1;
        while (isWordPart(first) && end < sql.length() && isWordPart(sql.charAt(end))) {
            end++;
        }
        tokens.add(new Token(sql.substring(at, end), false));
        return end;
    }

    private int scanQuoted(String sql, int start) {
        char quote = sql.charAt(start);
        boolean isName = quote == '`' || (quote == '"' && (sqlMode & ANSI_QUOTES) != 0);
        boolean escapes = !isName && (sqlMode & NO_BACKSLASH_ESCAPES) == 0;
        StringBuilder text = new StringBuilder();
        int at = start + 1;
        while (at < sql.length()) {
            char character = sql.charAt(at++);
            if (character == '\\' && escapes && at < sql.length()) {
                char code = sql.charAt(at++);
                int known = ESCAPES.indexOf(code);
                text.append(code == '%' || code == '_' ? "\\" : "").append(known < 0 ? code : ESCAPED.charAt(known));
            } else if (character != quote) {
                text.append(character);
            } else if (at < sql.length() && sql.charAt(at) == quote) {
                text.append(sql.charAt(at++));
            } else {
                break;
            }
        }
        tokens.add(new Token(text.toString(), true));
        return at;
    }

    private static int endOf(String sql, String closer, int from) {
        int found = sql.indexOf(closer, from);
        return found < 0 ? sql.length() : found + closer.length();
    }

    private static boolean isWordPart(char character) {
        return character > 0x7F || character == '_' || character == '$' || Character.isLetterOrDigit(character);
    }
}
