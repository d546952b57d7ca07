package dev.tailrace.descriptor;

import static java.util.Objects.requireNonNull;

import dev.tailrace.connector.kafka.TopicCopy;
import dev.tailrace.connector.owner.Output;
import dev.tailrace.connector.owner.Owner;
import dev.tailrace.problem.Problem;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.flink.table.catalog.ContextResolvedTable;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.Factory;
import org.apache.flink.table.factories.FactoryUtil;

/** One connector, as the service sees it. Nothing outside a descriptor asks for a connector's name. */
public interface Descriptor {
    /**
     * What a warning may depend on, beyond the tables.
     *
     * @param copy the topic that copies the captured table
     * @param repairsUnasked whether that topic may be repaired with nobody asking
     */
    record Start(boolean first, Optional<TopicCopy> copy, boolean repairsUnasked) {}

    /** The Kafka side of a table. Metrics call it by the label, which may be a pattern. */
    record Topics(String label, List<String> names, Map<String, String> clientProperties) {}

    /** The options that a table's clients really use. */
    default Map<String, String> withDefaults(ObjectIdentifier table, Map<String, String> written) {
        return written;
    }

    default DynamicTableSource source(DynamicTableFactory.Context table) {
        return stock(table, DynamicTableSourceFactory.class).createDynamicTableSource(table);
    }

    default DynamicTableSink sink(DynamicTableFactory.Context table) {
        return stock(table, DynamicTableSinkFactory.class).createDynamicTableSink(table);
    }

    /** The table as the planner must see it when it is written. */
    default ContextResolvedTable asSink(ContextResolvedTable table) {
        return table;
    }

    /** Which data a table is. Hosts and accounts are left out, because they change while the data stays. */
    List<String> identity(PlannedTable table);

    /** The options that decide how a table's rows are encoded. */
    default List<String> encodingOptions() {
        return List.of();
    }

    /** The zone in which the table's timestamps are read, if they depend on one. */
    default Optional<ZoneId> timestampZone(PlannedTable table, ZoneId session) {
        return Optional.empty();
    }

    /** Uses that Flink would run, and that could not be exact. Asks no server. */
    default List<Problem> refusals(Tables tables) {
        return List.of();
    }

    /** What on the servers stands in the way of a start. Changes nothing. */
    default List<Problem> check(Tables tables) {
        return List.of();
    }

    /** The same for a table in which rows are looked up. */
    default List<Problem> checkLookup(PlannedTable table) {
        return List.of();
    }

    /** What a job with no state would stop at as soon as it ran. Changes nothing. */
    default List<Problem> checkFirstStart(Tables tables) {
        return List.of();
    }

    default List<Problem> createMissing(Tables tables) {
        return List.of();
    }

    /** The pipeline of that name that captures this table. Asks its server. Empty for any other source. */
    default Optional<Owner> owner(String pipeline, PlannedTable source) {
        return Optional.empty();
    }

    /** What a sink writes that outlasts the job, and so has an owner. */
    default List<Output> outputs(PlannedTable sink) {
        return List.of();
    }

    /** What will not keep the job from running, and is likely to be regretted. May throw if a server cannot be asked. */
    default void warn(Tables tables, Start start, Consumer<Problem> warnings) {}

    /** Whether a cluster must be sent Parquet, Avro, Hive and Hudi. */
    default boolean needsLakeJars() {
        return false;
    }

    default boolean capturesTable() {
        return false;
    }

    default boolean isLiveView() {
        return false;
    }

    default Optional<Topics> topics(PlannedTable table) {
        return Optional.empty();
    }

    private static <T extends Factory> T stock(DynamicTableFactory.Context table, Class<T> kind) {
        return FactoryUtil.discoverFactory(
                table.getClassLoader(),
                kind,
                requireNonNull(table.getCatalogTable().getOptions().get("connector")));
    }
}
