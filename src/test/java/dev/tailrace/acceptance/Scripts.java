package dev.tailrace.acceptance;

import com.google.common.collect.ObjectArrays;

/** Table definitions for the tests' scripts, on the servers and in the database that {@link RealServers} names. */
public final class Scripts {
    private static final String ACCOUNT = "'username' = '${MYSQL_USER}', 'password' = '${MYSQL_PASSWORD}'";

    private Scripts() {}

    public static String captured(String table, String columns, String... options) {
        return table(
                table,
                columns,
                options,
                "'connector' = 'mysql-cdc', 'hostname' = '${MYSQL_HOST}', 'port' = '${MYSQL_PORT}', %s, 'database-name' = '${DB}', 'table-name' = '%s'"
                        .formatted(ACCOUNT, table));
    }

    public static String topic(String name, String columns, String format, String... options) {
        return kafka(name, columns, options, "'connector' = 'kafka', 'format' = '%s'".formatted(format));
    }

    public static String upsertTopic(String name, String columns, String... options) {
        return kafka(
                name, columns, options, "'connector' = 'upsert-kafka', 'key.format' = 'json', 'value.format' = 'json'");
    }

    public static String target(String table, String columns, String... options) {
        return table(
                table,
                columns,
                options,
                "'connector' = 'jdbc', 'url' = 'jdbc:mysql://${MYSQL_HOST}:${MYSQL_PORT}/${DB}', %s, 'table-name' = '%s'"
                        .formatted(ACCOUNT, table));
    }

    /** A MySQL INSERT whose SELECT reads {@code numbers}, with n from 1 to the count. */
    static String numbered(String insert, int count) {
        return "SET cte_max_recursion_depth = " + count + ";"
                + insert.replaceFirst(
                        "SELECT",
                        "WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < " + count
                                + ") SELECT");
    }

    private static String kafka(String name, String columns, String[] options, String connector) {
        return table(
                name,
                columns,
                options,
                "%s, 'topic' = '${DB}.%s', 'properties.bootstrap.servers' = '${KAFKA_SERVERS}'"
                        .formatted(connector, name));
    }

    private static String table(String name, String columns, String[] options, String fixed) {
        return "CREATE TABLE `%s` (%s) WITH (%s);\n"
                .formatted(name, columns, String.join(", ", ObjectArrays.concat(fixed, options)));
    }
}
