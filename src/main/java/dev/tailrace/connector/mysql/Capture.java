package dev.tailrace.connector.mysql;
import dev.tailrace.connector.TemporaryFiles;
import org.apache.flink.configuration.ConfigurationUtils;
import java.util.function.Supplier;
import dev.tailrace.connector.mysql.binlog.Binlog;
import dev.tailrace.connector.mysql.value.Labels;
import java.nio.file.Path;
import com.google.common.base.Suppliers;
import dev.tailrace.connector.SourceMetrics;
import org.jspecify.annotations.Nullable;
import dev.tailrace.connector.mysql.schema.TableSchema;
import dev.tailrace.connector.mysql.value.Conversions;
import dev.tailrace.connector.mysql.server.Session;
import org.apache.flink.api.connector.source.SourceReaderContext;

/** What the splits of one reader share: its connections, and the emitter for the schema at hand. */
final class Capture implements AutoCloseable {
    private final CaptureSpec spec;
    private final SourceMetrics metrics;
    private final Session session;
    private final Session view;
    private final Supplier<Binlog> binlog;
    private @Nullable Emitter emitter;

    Capture(CaptureSpec spec, SourceReaderContext context) {
        this.spec = spec;
        this.metrics = new SourceMetrics(context.metricGroup());
        this.session = new Session(spec.server());
        this.view = new Session(spec.server());
        Path spool = TemporaryFiles.directory(context.getConfiguration());
        this.binlog = Suppliers.memoize(() -> {
            metrics.retention(Long.parseLong(session.value("SELECT @@binlog_expire_logs_seconds")));
            return Binlog.of(spec.server(), session, spec.table().resolve(session), spec.format().declaredColumns(), spool);
        });
    }

    CaptureSpec spec() {
        return spec;
    }

    SourceMetrics metrics() {
        return metrics;
    }

    /** For the snapshot's transactions. */
    Session view() {
        return view;
    }

    Binlog binlog() {
        return binlog.get();
    }

    Emitter emitter(TableSchema schema) {
        if (emitter == null || !emitter.isFor(schema)) {
            emitter = new Emitter(schema, spec.format(), new Conversions(spec.zone(), new Labels(session, binlog().table())), metrics);
        }
        return emitter;
    }

    @Override
    public void close() {
        view.close();
        session.close();
    }
}
