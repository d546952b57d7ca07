package dev.tailrace.connector.kafka;

import dev.tailrace.connector.TableContexts;
import java.util.Map;
import org.apache.flink.streaming.connectors.kafka.table.KafkaDynamicTableFactory;
import org.apache.flink.streaming.connectors.kafka.table.UpsertKafkaDynamicTableFactory;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;

/** Makes the source of a {@code kafka} or {@code upsert-kafka} table. */
public final class KafkaSourceFactory {
    private KafkaSourceFactory() {}

    public static DynamicTableSource create(DynamicTableFactory.Context context) {
        Map<String, String> options = KafkaOptions.forReading(TableContexts.options(context));
        DynamicTableSourceFactory stock =
                KafkaOptions.isUpsert(options) ? new UpsertKafkaDynamicTableFactory() : new KafkaDynamicTableFactory();
        return stock.createDynamicTableSource(TableContexts.withOptions(context, options));
    }
}
