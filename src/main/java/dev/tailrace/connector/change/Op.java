package dev.tailrace.connector.change;

/** The kinds of change, under Debezium's codes. */
public enum Op {
    READ("r"),
    CREATE("c"),
    UPDATE("u"),
    DELETE("d");

    private final String code;

    Op(String code) {
        this.code = code;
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
}
