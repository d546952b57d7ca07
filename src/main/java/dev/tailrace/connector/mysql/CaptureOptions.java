package dev.tailrace.connector.mysql;

import static java.util.Objects.requireNonNull;

import dev.tailrace.connector.json.MessageFormat;
import dev.tailrace.connector.kafka.TopicCopy;
import dev.tailrace.connector.mysql.server.MySqlServer;
import dev.tailrace.connector.mysql.server.TableName;
import dev.tailrace.connector.table.PlanContext;
import dev.tailrace.connector.table.TableContexts;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.flink.cdc.connectors.mysql.source.config.MySqlSourceOptions;
import org.apache.flink.cdc.connectors.mysql.source.config.ServerIdRange;
import org.apache.flink.cdc.connectors.mysql.source.offset.BinlogOffset;
import org.apache.flink.cdc.connectors.mysql.source.offset.BinlogOffsetKind;
import org.apache.flink.cdc.connectors.mysql.table.MySqlTableSourceFactory;
import org.apache.flink.cdc.connectors.mysql.table.StartupOptions;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.jspecify.annotations.Nullable;

/** The options of a {@code mysql-cdc} table. They are Flink CDC's, and its factory checks them. */
public final class CaptureOptions {
    public static final String CONNECTOR = "mysql-cdc";

    /** Table mode sets this to its format, and gets finished messages in place of rows. */
    public static final String MESSAGES = "tailrace.messages";

    /** Larger than the stock default, since no page is held in memory. */
    private static final int MOST_PAGE_ROWS = 30_000;

    private static final long LARGEST_SERVER_ID = 0xFFFF_FFFFL;

    /** Debezium's options are accepted and unused. Ignoring these would publish what the user asked to hide. */
    private static final Pattern FILTERS = Pattern.compile(
            "debezium\\.(column\\..*|skipped\\.operations|snapshot\\.select\\.statement.*|gtid\\.source\\..*cludes)");

    private final Map<String, String> written;
    private final Configuration options;

    public CaptureOptions(Map<String, String> written) {
        this.written = written;
        this.options = Configuration.fromMap(written);
    }

    public static List<String> keys() {
        return new MySqlTableSourceFactory()
                .optionalOptions().stream().map(ConfigOption::key).toList();
    }

    void validate(DynamicTableFactory.Context context) {
        Map<String, String> stock = new HashMap<>(written);
        stock.remove(MESSAGES);
        // The key is MySQL's whatever the script declares, and a name need not be a valid pattern.
        stock.put(MySqlSourceOptions.SCAN_INCREMENTAL_SNAPSHOT_CHUNK_KEY_COLUMN.key(), "unused");
        stock.computeIfPresent(MySqlSourceOptions.DATABASE_NAME.key(), (key, name) -> Pattern.quote(name));
        stock.computeIfPresent(MySqlSourceOptions.TABLE_NAME.key(), (key, name) -> Pattern.quote(name));
        if (written.getOrDefault(MySqlSourceOptions.SCAN_STARTUP_MODE.key(), "").equalsIgnoreCase("timestamp")
                && !options.contains(MySqlSourceOptions.SCAN_STARTUP_TIMESTAMP_MILLIS)) {
            throw new ValidationException("the startup mode 'timestamp' needs 'scan.startup.timestamp-millis'");
        }
        new MySqlTableSourceFactory().createDynamicTableSource(TableContexts.withOptions(context, stock));
        written.forEach((key, value) -> {
            if (FILTERS.matcher(key).matches() && !value.equalsIgnoreCase("none")) {
                throw new ValidationException(
                        "'%s' is not supported; leave out or mask columns and rows in the query".formatted(key));
            }
        });
    }

    public TableName table() {
        return new TableName(options.get(MySqlSourceOptions.DATABASE_NAME), options.get(MySqlSourceOptions.TABLE_NAME));
    }

    public Optional<MessageFormat> messages() {
        return Optional.ofNullable(written.get(MESSAGES)).map(MessageFormat::named);
    }

    /** In which a DATETIME is an instant, and a TIMESTAMP a wall-clock time. */
    public ZoneId zone(ZoneId session) {
        return options.getOptional(MySqlSourceOptions.SERVER_TIME_ZONE)
                .map(ZoneId::of)
                .orElse(session);
    }

    boolean isAppendOnly() {
        return options.get(MySqlSourceOptions.SCAN_READ_CHANGELOG_AS_APPEND_ONLY_ENABLED);
    }

    CaptureSpec spec(RowFormat format, PlanContext.Job job, ZoneId sessionZone, @Nullable TopicCopy copy) {
        return new CaptureSpec(
                MySqlServer.of(written),
                table(),
                startup(),
                options.get(MySqlSourceOptions.SCAN_INCREMENTAL_SNAPSHOT_CHUNK_SIZE, MOST_PAGE_ROWS),
                replicaId(job.id()),
                zone(sessionZone),
                options.get(MySqlSourceOptions.SCAN_INCREMENTAL_CLOSE_IDLE_READER_ENABLED),
                format,
                copy);
    }

    /** One is enough at any parallelism: the snapshot's short looks at the binlog need none. */
    private long replicaId(long pipelineId) {
        return options.getOptional(MySqlSourceOptions.SERVER_ID)
                .map(range -> (long) requireNonNull(ServerIdRange.from(range)).getStartServerId())
                .orElse(1 + Long.remainderUnsigned(pipelineId, LARGEST_SERVER_ID));
    }

    StartupOptions startup() {
        return switch (options.get(MySqlSourceOptions.SCAN_STARTUP_MODE).toLowerCase(Locale.ROOT)) {
            case "snapshot" -> StartupOptions.snapshot();
            case "earliest-offset" -> StartupOptions.earliest();
            case "latest-offset" -> StartupOptions.latest();
            case "timestamp" -> {
                long millis = options.get(MySqlSourceOptions.SCAN_STARTUP_TIMESTAMP_MILLIS);
                // The offset's time is in seconds, so the rest goes where its position would.
                yield StartupOptions.specificOffset(BinlogOffset.builder()
                        .setOffsetKind(BinlogOffsetKind.TIMESTAMP)
                        .setTimestampSec(millis / 1000)
                        .setBinlogFilePosition("", millis % 1000)
                        .build());
            }
            case "specific-offset" ->
                StartupOptions.specificOffset(BinlogOffset.builder()
                        .setBinlogFilePosition(
                                options.get(MySqlSourceOptions.SCAN_STARTUP_SPECIFIC_OFFSET_FILE, ""),
                                options.get(MySqlSourceOptions.SCAN_STARTUP_SPECIFIC_OFFSET_POS, 0L))
                        .setGtidSet(options.get(MySqlSourceOptions.SCAN_STARTUP_SPECIFIC_OFFSET_GTID_SET, ""))
                        .setSkipEvents(options.get(MySqlSourceOptions.SCAN_STARTUP_SPECIFIC_OFFSET_SKIP_EVENTS, 0L))
                        .setSkipRows(options.get(MySqlSourceOptions.SCAN_STARTUP_SPECIFIC_OFFSET_SKIP_ROWS, 0L))
                        .build());
            default -> StartupOptions.initial();
        };
    }
}
