package dev.tailrace.acceptance;

/** What the tests of Hive tables share. */
final class HiveScripts {
    static final String HIVE = "SET table.sql-dialect=hive;\n";
    static final String EVENTS = HIVE
            + "CREATE TABLE IF NOT EXISTS events (n INT) PARTITIONED BY (dt STRING) STORED AS parquet TBLPROPERTIES ('sink.partition-commit.trigger' = 'partition-time', 'sink.partition-commit.delay' = '1 d', 'sink.partition-commit.policy.kind' = 'success-file');\n";

    private HiveScripts() {}
}
