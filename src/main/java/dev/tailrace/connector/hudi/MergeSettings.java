package dev.tailrace.connector.hudi;

import java.nio.file.Path;
import java.util.Map;

/** The memory and disk with which writers and readers alike merge changes into rows. */
final class MergeSettings {
    private MergeSettings() {}

    static Map<String, String> of(HudiTable table, Path scratch) {
        String bytes = String.valueOf((long) table.options().get(HudiOptions.MERGE_MEBIBYTES) << 20);
        return Map.ofEntries(
                Map.entry("hoodie.memory.merge.max.size", bytes),
                Map.entry("hoodie.memory.compaction.max.size", bytes),
                Map.entry("hoodie.common.diskmap.compression.enabled", "false"),
                Map.entry("hoodie.memory.spillable.map.path", scratch.toString()));
    }
}
