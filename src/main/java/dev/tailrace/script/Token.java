package dev.tailrace.script;

/**
 * A piece of a script, only as fine as splitting statements needs.
 *
 * @param text what Flink gets to see, which for a variable is its value
 * @param start the offset in the file
 * @param end the offset behind it
 */
record Token(Kind kind, String text, int start, int end) {
    enum Kind {
        WORD,
        STRING,
        DOUBLE_QUOTED,
        QUOTED_NAME,
        VARIABLE,
        HINT,
        SYMBOL
    }

    boolean is(String keywordOrSymbol) {
        return (kind == Kind.WORD || kind == Kind.SYMBOL) && text.equalsIgnoreCase(keywordOrSymbol);
    }

    /** Without its quotes, if it is a string. */
    String unquoted() {
        if (kind != Kind.STRING && kind != Kind.DOUBLE_QUOTED) {
            return text;
        }
        String quote = text.substring(0, 1);
        return text.substring(1, text.length() - 1).replace(quote + quote, quote);
    }

    Token withText(String replacement) {
        return new Token(kind, replacement, start, end);
    }
}
