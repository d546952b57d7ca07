package dev.tailrace.peers;

import static java.util.stream.Collectors.joining;

import dev.tailrace.connector.mysql.server.Queries;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** A reader of Parquet that this project did not write. */
public final class DuckDb {
    private DuckDb() {}

    /** In the query, {@code t} is the Hive table in that directory. NULL is the empty string. */
    public static List<List<String>> rows(Path table, String query) throws IOException, SQLException {
        String files = dataFiles(table).stream()
                .map(file -> "'" + file.toString().replace("'", "''") + "'")
                .collect(joining(", "));
        try (Connection duck = DriverManager.getConnection("jdbc:duckdb:")) {
            return Queries.rows(
                    duck, "WITH t AS (FROM read_parquet([" + files + "], hive_partitioning = true)) " + query);
        }
    }

    /** Those that Hive would read. */
    public static List<Path> dataFiles(Path table) throws IOException {
        List<Path> files = new ArrayList<>();
        try (DirectoryStream<Path> children = Files.newDirectoryStream(table, "[!._]*")) {
            for (Path child : children) {
                files.addAll(Files.isDirectory(child) ? dataFiles(child) : List.of(child));
            }
        }
        return files;
    }
}
