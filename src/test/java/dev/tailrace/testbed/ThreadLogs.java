package dev.tailrace.testbed;

import java.util.function.Consumer;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jboss.logmanager.ExtHandler;
import org.jboss.logmanager.ExtLogRecord;
import org.jboss.logmanager.formatters.PatternFormatter;

/** Keeps the logs of the services in this JVM apart, by the thread that each one's threads descend from. */
final class ThreadLogs extends ExtHandler {
    private static final InheritableThreadLocal<Consumer<String>> READER = new InheritableThreadLocal<>();
    private static final PatternFormatter LINE = new PatternFormatter("%d{yyyy-MM-dd HH:mm:ss} %-5p %s%e");

    /** Held here, since a logger that nobody holds forgets its handlers. */
    private static final Logger PRODUCT = Logger.getLogger("dev.tailrace");

    /** Flink's own lines, under the name of our subclass. */
    private static final String FLINK = "LoopbackCluster";

    static {
        // The libraries would otherwise format every message down to TRACE, only to have it dropped.
        Logger.getLogger("").setLevel(Level.OFF);
        PRODUCT.setLevel(Level.INFO);
        PRODUCT.setUseParentHandlers(false);
        PRODUCT.addHandler(new ThreadLogs());
    }

    private ThreadLogs() {}

    /** For this thread, and all that it starts from now on. */
    static void sendTo(Consumer<String> reader) {
        READER.set(reader);
    }

    @Override
    protected void doPublish(ExtLogRecord entry) {
        Consumer<String> reader = READER.get();
        if (reader != null && !entry.getLoggerName().contains(FLINK)) {
            reader.accept(LINE.format(entry).stripTrailing());
        }
    }
}
