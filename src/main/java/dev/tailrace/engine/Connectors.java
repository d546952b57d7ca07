package dev.tailrace.engine;

import dev.tailrace.connector.TableContexts;
import dev.tailrace.connector.jdbc.JdbcOptions;
import dev.tailrace.connector.jdbc.JdbcTableSink;
import dev.tailrace.connector.kafka.KafkaOptions;
import dev.tailrace.connector.kafka.KafkaSinkFactory;
import dev.tailrace.connector.kafka.KafkaSourceFactory;
import dev.tailrace.connector.mysql.CaptureOptions;
import dev.tailrace.connector.mysql.MySqlTableSource;
import dev.tailrace.connector.view.ViewSink;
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

    private final Map<String, String> kafkaProperties;

    Connectors(Map<String, String> kafkaProperties) {
        this.kafkaProperties = kafkaProperties;
    }

    /** The options that a table's clients really use. */
    static Map<String, String> effectiveOptions(Map<String, String> written, Map<String, String> kafkaProperties) {
        if (KafkaOptions.isKafka(written)) {
            return KafkaOptions.withClientProperties(written, kafkaProperties);
        }
        return JdbcOptions.CONNECTOR.equals(written.get("connector")) ? JdbcOptions.withDefaults(written) : written;
    }

    @Override
    public DynamicTableSource createDynamicTableSource(Context written) {
        return create(written, (connector, table) -> switch (connector) {
            case CaptureOptions.CONNECTOR -> new MySqlTableSource(table);
            case KafkaOptions.CONNECTOR, KafkaOptions.UPSERT_CONNECTOR -> KafkaSourceFactory.create(table);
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
            case ViewSink.CONNECTOR -> new ViewSink(table);
            default ->
                FactoryUtil.discoverFactory(table.getClassLoader(), DynamicTableSinkFactory.class, connector)
                        .createDynamicTableSink(table);
        });
    }

    private <T> T create(Context written, BiFunction<String, Context, T> factory) {
        try {
            Map<String, String> options = effectiveOptions(TableContexts.options(written), kafkaProperties);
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
