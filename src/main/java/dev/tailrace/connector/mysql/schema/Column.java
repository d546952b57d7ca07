package dev.tailrace.connector.mysql.schema;

/** A column of a MySQL table. */
public record Column(String name, ColumnType type) {
    /** MySQL's dictionary is in utf8mb3. */
    public static String asDictionaryShows(String text) {
        return text.replaceAll("[^\\x{0}-\\x{FFFF}]", "?");
    }

    /** As MySQL compares column names. */
    public boolean isNamed(String other) {
        return name.equalsIgnoreCase(other);
    }
}
