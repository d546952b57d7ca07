package dev.tailrace.connector;

/** The kinds of change, under Debezium's codes. */
public enum Op {
    READ("r", 0),
    CREATE("c", 1),
    UPDATE("u", 2),
    DELETE("d", 3);

    private final String code;
    private final int index;

    Op(String code, int index) {
        this.code = code;
        this.index = index;
    }

    public static Op of(boolean hasBefore, boolean hasAfter, boolean snapshot) {
        if (hasBefore) {
            return hasAfter ? UPDATE : DELETE;
        }
        return snapshot ? READ : CREATE;
    }

    public String code() {
        return code;
    }

    int index() {
        return index;
    }
}
