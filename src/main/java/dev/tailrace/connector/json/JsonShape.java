package dev.tailrace.connector.json;

import java.util.Map;
import java.util.Optional;
import org.apache.flink.table.connector.ChangelogMode;

/** The JSON formats that we read and write ourselves, under their stock names. */
public enum JsonShape {
    PLAIN,
    CHANGELOG,
    DEBEZIUM;

    public static Optional<JsonShape> ofFormat(String format) {
        return Optional.ofNullable(Map.of("json", PLAIN, "changelog-json", CHANGELOG, "debezium-json", DEBEZIUM)
                .get(format));
    }

    ChangelogMode changelogMode() {
        return this == PLAIN ? ChangelogMode.insertOnly() : ChangelogMode.all();
    }
}
