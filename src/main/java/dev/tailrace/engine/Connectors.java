package dev.tailrace.engine;

import dev.tailrace.connector.TableContexts;
import dev.tailrace.connector.hive.HiveSink;
import dev.tailrace.connector.hive.HiveSource;
import dev.tailrace.connector.hive.HiveTable;
import dev.tailrace.connector.hive.Listings;
import dev.tailrace.connector.hudi.HudiOptions;
import dev.tailrace.connector.hudi.HudiSink;
import dev.tailrace.connector.hudi.HudiSource;
import dev.tailrace.connector.jdbc.JdbcOptions;
import dev.tailrace.connector.jdbc.JdbcTableSink;
import dev.tailrace.connector.kafka.KafkaOptions;
import dev.tailrace.connector.kafka.KafkaSecrets;
import dev.tailrace.connector.kafka.KafkaSinkFactory;
import dev.tailrace.connector.kafka.KafkaSourceFactory;
import dev.tailrace.connector.mysql.CaptureOptions;
import dev.tailrace.connector.mysql.MySqlTableSource;
import dev.tailrace.connector.view.ResultSink;
import dev.tailrace.connector.view.ViewSink;
import dev.tailrace.settings.Settings;
import jakarta.ws.rs.core.Context;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.module.Module;

/** Stands in front of Flink's factory discovery, so that our connectors answer to the stock names. */
final class Connectors implements Module, DynamicTableSourceFactory, DynamicTableSinkFactory {
    /** A connector would not take a table's definition. */
    static final class TableRefused extends RuntimeException {
        private static final long serialVersionUID = 1L;

        private final ObjectIdentifier table;

        TableRefused(ObjectIdentifier table, RuntimeException cause) {
            super(cause);
            this.table = table;
        }

        ObjectIdentifier table() {
            return table;
        }
    }

    private final Settings settings;
    private final Listings listings = new Listings();

    Connectors(Settings settings) {
        this.settings = settings;
    }

    Listings listings() {
        return listings;
    }

    /** The options that a table's clients really use. */
    Map<String, String> effectiveOptions(ObjectIdentifier table, Map<String, String> written) {
        try {
            return switch (written.getOrDefault("connector", "")) {
                case KafkaOptions.CONNECTOR, KafkaOptions.UPSERT_CONNECTOR ->
                    KafkaSecrets.resolvedIn(KafkaOptions.withClientProperties(written, settings.kafkaProperties()));
                case JdbcOptions.CONNECTOR -> JdbcOptions.withDefaults(written);
                case HiveTable.CONNECTOR ->
                    HiveTable.withDefaults(
                            table,
                            written,
                            settings.lake().warehouse(),
                            settings.lake().metastore());
                case HudiOptions.CONNECTOR ->
                    HudiOptions.withDefaults(written, settings.lake().metastore());
                default -> written;
            };
        } catch (ValidationException e) {
            throw new TableRefused(table, e);
        }
    }

    @Override
    public DynamicTableSource createDynamicTableSource(Context written) {
        return create(written, (connector, table) -> switch (connector) {
            case CaptureOptions.CONNECTOR -> new MySqlTableSource(table);
            case KafkaOptions.CONNECTOR, KafkaOptions.UPSERT_CONNECTOR -> KafkaSourceFactory.create(table);
            case HiveTable.CONNECTOR -> HiveSource.of(table, listings);
            case HudiOptions.CONNECTOR -> new HudiSource(table);
            default ->
                FactoryUtil.discoverFactory(table.getClassLoader(), DynamicTableSourceFactory.class, connector)
                        .createDynamicTableSource(table);
        });
    }

    @Override
    public DynamicTableSink createDynamicTableSink(Context written) {
        return create(written, (connector, table) -> switch (connector) {
            case CaptureOptions.CONNECTOR ->
                throw new ValidationException("'mysql-cdc' only reads; to write to MySQL, use 'jdbc'");
            case KafkaOptions.CONNECTOR, KafkaOptions.UPSERT_CONNECTOR -> KafkaSinkFactory.create(table);
            case JdbcOptions.CONNECTOR -> new JdbcTableSink(table);
            case HiveTable.CONNECTOR -> HiveSink.of(table);
            case HudiOptions.CONNECTOR -> new HudiSink(table);
            case ViewSink.CONNECTOR -> new ViewSink(table);
            case ResultSink.CONNECTOR -> new ResultSink(table);
            default ->
                FactoryUtil.discoverFactory(table.getClassLoader(), DynamicTableSinkFactory.class, connector)
                        .createDynamicTableSink(table);
        });
    }

    private <T> T create(Context written, BiFunction<String, Context, T> factory) {
        try {
            Map<String, String> options =
                    effectiveOptions(written.getObjectIdentifier(), TableContexts.options(written));
            String connector = options.get("connector");
            if (connector == null) {
                throw new ValidationException("the table has no 'connector' option");
            }
            return factory.apply(connector, TableContexts.withOptions(written, options));
        } catch (RuntimeException e) {
            throw new TableRefused(written.getObjectIdentifier(), e);
        }
    }

    @Override
    public Optional<DynamicTableSourceFactory> getTableSourceFactory() {
        return Optional.of(this);
    }

    @Override
    public Optional<DynamicTableSinkFactory> getTableSinkFactory() {
        return Optional.of(this);
    }

    @Override
    public String factoryIdentifier() {
        return "tailrace";
    }

    @Override
    public Set<ConfigOption<?>> requiredOptions() {
        return Set.of();
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
        return Set.of();
    }
}
