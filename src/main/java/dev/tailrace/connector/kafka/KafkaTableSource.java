package dev.tailrace.connector.kafka;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Maps;
import com.google.common.primitives.Ints;
import dev.tailrace.connector.change.RowKey;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.connectors.kafka.config.BoundedMode;
import org.apache.flink.streaming.connectors.kafka.config.StartupMode;
import org.apache.flink.streaming.connectors.kafka.table.KafkaDynamicSource;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.Projection;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.format.DecodingFormat;
import org.apache.flink.table.connector.source.DataStreamScanProvider;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** A {@code kafka} or {@code upsert-kafka} table, as it is read. */
final class KafkaTableSource extends KafkaDynamicSource {
    /** What the stock factory parsed. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Parsed(
            DataType physicalType,
            @Nullable DecodingFormat<DeserializationSchema<RowData>> keyFormat,
            DecodingFormat<DeserializationSchema<RowData>> valueFormat,
            int[] keyFields,
            int[] valueFields,
            @Nullable String keyPrefix,
            @Nullable List<String> topics,
            @Nullable Pattern topicPattern,
            Properties properties,
            StartupMode startupMode,
            Map<TopicPartition, Long> startOffsets,
            long startMillis,
            BoundedMode boundedMode,
            Map<TopicPartition, Long> endOffsets,
            long endMillis,
            String name,
            @Nullable Integer parallelism) {}

    /** What the stock factory does not know of. */
    record Reading(
            List<Integer> declaredKey,
            boolean upsert,
            boolean fromTheStart,
            String format,
            String formatOptions,
            boolean rejectsUnreadable) {}

    private final Parsed parsed;
    private final Reading reading;

    KafkaTableSource(Parsed parsed, Reading reading) {
        super(
                parsed.physicalType(),
                parsed.keyFormat(),
                parsed.valueFormat(),
                parsed.keyFields(),
                parsed.valueFields(),
                parsed.keyPrefix(),
                parsed.topics(),
                parsed.topicPattern(),
                parsed.properties(),
                parsed.startupMode(),
                parsed.startOffsets(),
                parsed.startMillis(),
                parsed.boundedMode(),
                parsed.endOffsets(),
                parsed.endMillis(),
                false,
                parsed.name(),
                parsed.parallelism());
        this.parsed = parsed;
        this.reading = reading;
    }

    @Override
    public ChangelogMode getChangelogMode() {
        return isKeyed()
                ? ChangelogMode.newBuilder()
                        .addContainedKind(RowKind.UPDATE_AFTER)
                        .addContainedKind(RowKind.DELETE)
                        .keyOnlyDeletes(true)
                        .build()
                : super.getChangelogMode();
    }

    @Override
    public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
        RowType physical = (RowType) physicalDataType.getLogicalType();
        int physicalCount = physical.getFieldCount();
        int producedCount = DataType.getFieldCount(producedDataType);
        if (isChangelog() && !isKeyed() && producedCount > physicalCount) {
            throw new ValidationException(
                    "the changelog %s has metadata columns and no PRIMARY KEY, so a row and its retraction would differ; declare its key"
                            .formatted(tableIdentifier));
        }
        int valueCount = producedCount - metadataKeys.size();
        int[] key = isKeyed() ? Ints.toArray(reading.declaredKey()) : new int[0];
        RecordRows.Side value = RecordRows.Side.of(
                valueDecodingFormat,
                context,
                Projection.of(valueProjection).project(physicalDataType),
                IntStream.concat(IntStream.of(valueProjection), IntStream.range(physicalCount, valueCount)));
        RecordRows.Side keySide = keyDecodingFormat == null
                ? null
                : RecordRows.Side.of(keyDecodingFormat, context, keyType(), IntStream.of(keyProjection));
        RecordRows.TombstoneKey tombstoneKey = isKeyed()
                ? new RecordRows.TombstoneKey((RowType) Projection.of(key).project(physical), reading.declaredKey())
                : null;
        TypeInformation<RowData> type = context.createTypeInformation(producedDataType);
        TopicSource source = new TopicSource(
                createKafkaSource(keySide == null ? null : keySide.decoder(), value.decoder(), type),
                new TopicSource.Spec(
                        Maps.fromProperties(properties),
                        new RecordRows(
                                valueCount, keySide, value, List.copyOf(metadataKeys), reading.upsert(), tombstoneKey),
                        new RowKey(physical, key),
                        isChangelog(),
                        reading.fromTheStart(),
                        reading.format(),
                        reading.formatOptions(),
                        reading.rejectsUnreadable()));
        return new DataStreamScanProvider() {
            @Override
            public DataStream<RowData> produceDataStream(
                    ProviderContext provider, StreamExecutionEnvironment environment) {
                return environment.fromSource(
                        source,
                        requireNonNullElse(watermarkStrategy, WatermarkStrategy.noWatermarks()),
                        tableIdentifier,
                        type);
            }

            @Override
            public boolean isBounded() {
                return source.getBoundedness() == Boundedness.BOUNDED;
            }

            @Override
            public Optional<Integer> getParallelism() {
                return Optional.ofNullable(parallelism);
            }
        };
    }

    @Override
    public DynamicTableSource copy() {
        KafkaTableSource copy = new KafkaTableSource(parsed, reading);
        copy.producedDataType = producedDataType;
        copy.metadataKeys = metadataKeys;
        copy.watermarkStrategy = watermarkStrategy;
        return copy;
    }

    private DataType keyType() {
        DataType type = Projection.of(keyProjection).project(physicalDataType);
        return keyPrefix == null
                ? type
                : DataTypes.ROW(DataType.getFields(type).stream()
                        .map(field ->
                                DataTypes.FIELD(field.getName().substring(keyPrefix.length()), field.getDataType()))
                        .toList());
    }

    private boolean isChangelog() {
        return reading.upsert() || !super.getChangelogMode().containsOnly(RowKind.INSERT);
    }

    private boolean isKeyed() {
        return isChangelog() && !reading.declaredKey().isEmpty();
    }
}
