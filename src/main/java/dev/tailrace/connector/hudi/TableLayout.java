package dev.tailrace.connector.hudi;

import dev.tailrace.problem.ErrorCode;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.avro.Schema;
import org.apache.hudi.common.config.RecordMergeMode;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.TableSchemaResolver;

/** How a stored table is laid out, and whether a script may write to it. */
public final class TableLayout {
    private TableLayout() {}

    /** Changes nothing. */
    public static void check(HudiTable table) throws IOException {
        Optional<HoodieTableMetaClient> stored = HudiStorage.open(table, HudiStorage.configuration());
        if (stored.isPresent()) {
            check(table, stored.get());
        }
    }

    static List<String> keyOf(HoodieTableMetaClient stored) {
        return List.of(stored.getTableConfig().getRecordKeyFields().orElse(new String[0]));
    }

    static List<String> partitionKeysOf(HoodieTableMetaClient stored) {
        return List.of(stored.getTableConfig().getPartitionFields().orElse(new String[0]));
    }

    /** The column that decides between two rows of a key in this table; empty where the later one wins. */
    static String orderingOf(HoodieTableMetaClient stored) {
        HoodieTableConfig config = stored.getTableConfig();
        return config.getRecordMergeMode() == RecordMergeMode.COMMIT_TIME_ORDERING
                ? ""
                : String.join(",", config.getOrderingFields());
    }

    static void check(HudiTable table, HoodieTableMetaClient stored) throws IOException {
        HoodieTableConfig config = stored.getTableConfig();
        agree(table, "the type", config.getTableType(), table.tableType());
        agree(table, "the key", keyOf(stored), table.key());
        agree(table, "the partition columns", partitionKeysOf(stored), table.partitionKeys());
        if (!orderingOf(stored).isEmpty()) {
            agree(
                    table,
                    "the precombine field",
                    orderingOf(stored),
                    table.updating() ? "none, as it writes a changelog" : table.precombine());
        }
        if (StoredTable.writes(stored).empty()) {
            return;
        }
        Stamp last = Stamp.newest(stored)
                .orElseThrow(() -> ErrorCode.TABLE_MISMATCH.failure(
                        "another program wrote %s, and its rows are not in the files where this one would look for them"
                                .formatted(table),
                        "write to a new 'path'"));
        agree(table, "the number of buckets", last.buckets(), table.options().get(HudiOptions.BUCKETS));
        Schema declared = AvroTypes.schemaOf(config.getTableName(), table.type());
        for (Schema.Field field : new TableSchemaResolver(stored)
                .getTableSchemaIfPresent(false)
                .get()
                .toAvroSchema()
                .getFields()) {
            Schema.Field same = declared.getField(field.name());
            agree(
                    table,
                    "the column `" + field.name() + "`",
                    AvroTypes.withoutNull(field.schema()).toString(),
                    same == null ? "none" : AvroTypes.withoutNull(same.schema()).toString());
        }
    }

    private static void agree(HudiTable table, String what, Object found, Object declared) {
        if (!found.equals(declared)) {
            throw ErrorCode.TABLE_MISMATCH.failure(
                    "%s has %s %s, and the script has %s".formatted(table, what, found, declared),
                    "declare it as it is, or write to a new 'path'");
        }
    }
}
