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
        QUOTED_NAME,
        VARIABLE,
        HINT,
        SYMBOL
    }

    boolean is(String keywordOrSymbol) {
        return (kind == Kind.WORD || kind == Kind.SYMBOL) && text.equalsIgnoreCase(keywordOrSymbol);
    }

    Token withText(String replacement) {
        return new Token(kind, replacement, start, end);
    }
}
