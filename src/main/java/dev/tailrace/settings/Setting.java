package dev.tailrace.settings;

/** Every setting with a fixed name. docs/settings.md describes them. */
public enum Setting {
    NAME,
    STATE_DIR,
    HTTP_HOST,
    HTTP_PORT,
    CONTROL_TOKEN,
    CONTROL_TOKEN_FILE,
    TABLE,
    MYSQL_HOST,
    MYSQL_PORT,
    MYSQL_USER,
    MYSQL_PASSWORD,
    MYSQL_PASSWORD_FILE,
    KAFKA_SERVERS,
    KAFKA_TOPIC,
    KAFKA_FORMAT,
    STARTUP_MODE,
    WAREHOUSE,
    HIVE_METASTORE,
    FLINK_CLUSTER,
    CHECKPOINT_DIR,
    SHARED_OUTPUTS,
    TAKE_OVER,
    JARS,
    JAVA_OPTIONS;

    static final String PREFIX = "TAILRACE_";

    public String variable() {
        return PREFIX + name();
    }
}
