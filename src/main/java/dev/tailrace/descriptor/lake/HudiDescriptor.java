package dev.tailrace.descriptor.lake;

import dev.tailrace.connector.hudi.HudiOptions;
import dev.tailrace.connector.hudi.HudiSink;
import dev.tailrace.connector.hudi.HudiSource;
import dev.tailrace.connector.hudi.HudiTable;
import dev.tailrace.connector.hudi.TableLayout;
import dev.tailrace.connector.lake.Metastore;
import dev.tailrace.connector.owner.Output;
import dev.tailrace.descriptor.Descriptor;
import dev.tailrace.descriptor.PlannedTable;
import dev.tailrace.descriptor.Tables;
import dev.tailrace.problem.Problem;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.table.catalog.ContextResolvedTable;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.catalog.UniqueConstraint;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DynamicTableFactory;

/** {@code hudi}. A missing table is set up by its writer. */
public final class HudiDescriptor implements Descriptor {
    private final Optional<String> metastore;

    public HudiDescriptor(Optional<String> metastore) {
        this.metastore = metastore;
    }

    @Override
    public Map<String, String> withDefaults(ObjectIdentifier table, Map<String, String> written) {
        return HudiOptions.withDefaults(written, metastore);
    }

    @Override
    public DynamicTableSource source(DynamicTableFactory.Context table) {
        return new HudiSource(table);
    }

    @Override
    public DynamicTableSink sink(DynamicTableFactory.Context table) {
        return new HudiSink(table);
    }

    /** Keyed by its partition too, so that the planner sends the old row when a row moves to another partition. */
    @Override
    public ContextResolvedTable asSink(ContextResolvedTable table) {
        ResolvedCatalogTable written = table.getResolvedTable();
        ResolvedSchema schema = written.getResolvedSchema();
        List<String> key = HudiOptions.recordKey(written);
        if (key.isEmpty() || !schema.getColumnNames().containsAll(key)) {
            return table;
        }
        Map<String, String> options = new HashMap<>(written.getOptions());
        options.put(HudiOptions.RECORD_KEY.key(), String.join(",", key));

        return table.copy(options)
                .copy(new ResolvedSchema(
                        schema.getColumns(),
                        schema.getWatermarkSpecs(),
                        UniqueConstraint.primaryKey(
                                "key",
                                Stream.concat(
                                                key.stream(),
                                                HudiOptions.partitionKeys(written).stream()
                                                        .filter(schema.getColumnNames()::contains))
                                        .distinct()
                                        .toList())));
    }

    @Override
    public List<String> identity(PlannedTable table) {
        return List.of("hudi", table.option("path"));
    }

    @Override
    public List<Problem> refusals(Tables tables) {
        Set<Object> locations = new HashSet<>();
        return tables.askEachSink(table -> locations.add(hudi(table).location())
                ? List.of()
                : List.of(table.refusal(
                        "two INSERTs write the Hudi table `%s`, which takes one writer".formatted(table),
                        "join their queries with UNION ALL")));
    }

    @Override
    public List<Output> outputs(PlannedTable sink) {
        return List.of(hudi(sink).output());
    }

    @Override
    public List<Problem> check(Tables tables) {
        return tables.askEachSink(table -> {
            HudiTable hudi = hudi(table);
            return Stream.concat(
                            LakeChecks.attempt(table, hudi.location(), () -> {
                                LakeChecks.checkWritable(hudi.location());
                                TableLayout.check(hudi);
                            }),
                            hudi.metastore().stream()
                                    .flatMap(address -> LakeChecks.attempt(
                                            table, hudi.location(), () -> new Metastore(address).close())))
                    .toList();
        });
    }

    @Override
    public boolean needsLakeJars() {
        return true;
    }

    private static HudiTable hudi(PlannedTable table) {
        return HudiTable.of(table.id(), table.table(), table.updating());
    }
}
