package dev.tailrace.plan;

import dev.tailrace.connector.hive.HiveTable;
import dev.tailrace.connector.hive.Listings;
import dev.tailrace.connector.hudi.HudiOptions;
import dev.tailrace.connector.jdbc.JdbcOptions;
import dev.tailrace.connector.kafka.KafkaOptions;
import dev.tailrace.connector.mysql.CaptureOptions;
import dev.tailrace.connector.table.TableContexts;
import dev.tailrace.connector.view.ResultSink;
import dev.tailrace.connector.view.ViewSink;
import dev.tailrace.descriptor.Descriptor;
import dev.tailrace.descriptor.StockDescriptor;
import dev.tailrace.descriptor.jdbc.JdbcDescriptor;
import dev.tailrace.descriptor.kafka.KafkaDescriptor;
import dev.tailrace.descriptor.lake.HiveDescriptor;
import dev.tailrace.descriptor.lake.HudiDescriptor;
import dev.tailrace.descriptor.mysql.CaptureDescriptor;
import dev.tailrace.descriptor.view.ResultDescriptor;
import dev.tailrace.descriptor.view.ViewDescriptor;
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

    private static final Descriptor STOCK = new StockDescriptor();

    private final Map<String, Descriptor> descriptors;
    private final Listings listings = new Listings();

    Connectors(Settings settings) {
        Descriptor kafka = new KafkaDescriptor(settings.kafkaProperties());
        descriptors = Map.of(
                CaptureOptions.CONNECTOR, new CaptureDescriptor(),
                KafkaOptions.CONNECTOR, kafka,
                KafkaOptions.UPSERT_CONNECTOR, kafka,
                JdbcOptions.CONNECTOR, new JdbcDescriptor(),
                HiveTable.CONNECTOR, new HiveDescriptor(settings.lake(), listings),
                HudiOptions.CONNECTOR, new HudiDescriptor(settings.lake().metastore()),
                ViewSink.CONNECTOR, new ViewDescriptor(),
                ResultSink.CONNECTOR, new ResultDescriptor());
    }

    Descriptor descriptorOf(Map<String, String> options) {
        return descriptors.getOrDefault(options.getOrDefault("connector", ""), STOCK);
    }

    Listings listings() {
        return listings;
    }

    /** The options that a table's clients really use. */
    Map<String, String> effectiveOptions(ObjectIdentifier table, Map<String, String> written) {
        try {
            return descriptorOf(written).withDefaults(table, written);
        } catch (ValidationException e) {
            throw new TableRefused(table, e);
        }
    }

    @Override
    public DynamicTableSource createDynamicTableSource(Context written) {
        return create(written, Descriptor::source);
    }

    @Override
    public DynamicTableSink createDynamicTableSink(Context written) {
        return create(written, Descriptor::sink);
    }

    private <T> T create(Context written, BiFunction<Descriptor, Context, T> factory) {
        try {
            Map<String, String> options =
                    effectiveOptions(written.getObjectIdentifier(), TableContexts.options(written));
            if (!options.containsKey("connector")) {
                throw new ValidationException("the table has no 'connector' option");
            }
            if (written.getCatalogTable().getResolvedSchema().getColumnCount() == 0) {
                throw new ValidationException("the table declares no columns, so each of its rows would be empty");
            }
            return factory.apply(descriptorOf(options), TableContexts.withOptions(written, options));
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
