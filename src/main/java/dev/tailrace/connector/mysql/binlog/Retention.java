package dev.tailrace.connector.mysql.binlog;

import dev.tailrace.problem.ProblemException;
import org.jspecify.annotations.Nullable;

/**
 * How long a server keeps its binlog. Hosted ones purge by rules of their own, and leave the variable as it is, so the
 * age of the oldest file counts too once any has been purged.
 */
public final class Retention {
    private final Binlog binlog;
    private @Nullable Position oldest;

    public Retention(Binlog binlog) {
        this.binlog = binlog;
    }

    /** Zero for ever. */
    public long seconds() {
        BinlogFiles files = binlog.files();
        long configured = files.configuredRetentionSeconds();
        String name = files.oldest();
        if (Position.number(name) == 1) {
            return configured;
        }
        if (oldest == null || !oldest.file().equals(name)) {
            try {
                oldest = Scan.head(binlog, name);
            } catch (ProblemException e) {
                if (files.oldest().equals(name)) {
                    throw e;
                }
                return seconds();
            }
        }
        long kept = Math.max(1, (files.serverMillis() - oldest.fileCreated()) / 1000);
        return configured == 0 ? kept : Math.min(configured, kept);
    }
}
