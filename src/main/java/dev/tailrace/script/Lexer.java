package dev.tailrace.script;

import com.google.common.base.CharMatcher;
import dev.tailrace.script.Token.Kind;
import java.util.ArrayList;
import java.util.List;

/** Cuts a script into tokens, dropping comments and white space. */
final class Lexer {
    private final ScriptFile file;
    private final String text;
    private final List<Token> tokens = new ArrayList<>();
    private int position;

    private Lexer(ScriptFile file) {
        this.file = file;
        this.text = file.text();
    }

    static List<Token> tokens(ScriptFile file) {
        Lexer lexer = new Lexer(file);
        while (lexer.position < lexer.text.length()) {
            lexer.advance();
        }
        return lexer.tokens;
    }

    private void advance() {
        char next = text.charAt(position);
        if (isBlank(next)) {
            position++;
        } else if (text.startsWith("--", position) || (text.startsWith("//", position) && !followsColon())) {
            int lineEnd = text.indexOf('\n', position);
            position = lineEnd < 0 ? text.length() : lineEnd;
        } else if (text.startsWith("/*+", position)) {
            take(Kind.HINT, behind("*/", position + 2, "hint"));
        } else if (text.startsWith("/*", position) && !followsColon()) {
            position = behind("*/", position + 2, "comment");
        } else if (text.startsWith("${", position)) {
            take(Kind.VARIABLE, behind("}", position, "variable"));
        } else if (next == '\'') {
            take(Kind.STRING, behindQuoted("'", "string"));
        } else if (next == '"') {
            take(Kind.DOUBLE_QUOTED, behindQuoted("\"", "string"));
        } else if (next == '`') {
            take(Kind.QUOTED_NAME, behindQuoted("`", "name"));
        } else if (isWordPart(position)) {
            int end = position;
            while (end < text.length() && isWordPart(end)) {
                end++;
            }
            take(Kind.WORD, end);
        } else {
            take(Kind.SYMBOL, position + 1);
        }
    }

    /** Web pages and chat tools leave no-break and zero-width spaces in what is copied from them. */
    private static boolean isBlank(char character) {
        return CharMatcher.whitespace().matches(character) || character == '\u200B' || character == '\uFEFF';
    }

    /** The slashes of an unquoted {@code SET key=file:///path} open no comment. */
    private boolean followsColon() {
        return text.startsWith(":", position - 1) || text.startsWith(":/", position - 2);
    }

    private boolean isWordPart(int offset) {
        char character = text.charAt(offset);
        return Character.isLetterOrDigit(character)
                || character == '_'
                || (character == '$' && !text.startsWith("${", offset));
    }

    private int behindQuoted(String quote, String what) {
        int end = position;
        do {
            end = behind(quote, end + 1, what);
        } while (text.startsWith(quote, end));
        return end;
    }

    private int behind(String closer, int from, String what) {
        int found = text.indexOf(closer, from);
        if (found < 0) {
            throw file.problem(
                            unclosedAt(closer), "this %s is never closed".formatted(what), "add the missing " + closer)
                    .toException();
        }
        return found + closer.length();
    }

    /** One missing quote turns every later string inside out, so blame the first that runs over a line's end. */
    private int unclosedAt(String closer) {
        return tokens.stream()
                .filter(token -> token.text().startsWith(closer) && token.text().contains("\n"))
                .findFirst()
                .map(Token::start)
                .orElse(position);
    }

    private void take(Kind kind, int end) {
        tokens.add(new Token(kind, text.substring(position, end), position, end));
        position = end;
    }
}
