package dev.tailrace.problem;

import java.io.Serializable;

/** A place in the user's own file. Lines and columns count from one. */
public record Location(String file, int line, int column, String lineText) implements Serializable {
    private static final int EXCERPT_WIDTH = 100;

    /** The line, cut to fit a terminal, above a caret that points at the column. */
    String excerpt() {
        int from = Math.max(0, Math.min(column - EXCERPT_WIDTH / 2, lineText.length() - EXCERPT_WIDTH));
        int to = Math.min(lineText.length(), from + EXCERPT_WIDTH);
        return "  | " + lineText.substring(from, to).replace('\t', ' ') + "\n  | " + " ".repeat(column - 1 - from)
                + "^";
    }

    @Override
    public String toString() {
        return file + ":" + line + ":" + column;
    }
}
