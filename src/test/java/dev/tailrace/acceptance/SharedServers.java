package dev.tailrace.acceptance;

import com.google.common.base.Suppliers;
import com.google.common.util.concurrent.Futures;
import dev.tailrace.testbed.Background;
import dev.tailrace.testbed.Kafka;
import dev.tailrace.testbed.LakeServers;
import dev.tailrace.testbed.MySql;
import dev.tailrace.testbed.Scratch;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.function.Supplier;

/** The servers that all tests of a JVM use at once. Each starts when it is first needed, and ends with the JVM. */
final class SharedServers {
    /** The name of a resource lock. Derby creates the metastore's tables on first use, and two clients can deadlock there. */
    static final String METASTORE_LOCK = "metastore";

    private static final Supplier<Future<MySql>> MYSQL =
            once(() -> MySql.start(new Scratch(), RealServers.UNSYNCED_MYSQL));
    private static final Supplier<Future<Kafka>> KAFKA = once(() -> Kafka.start(new Scratch()));
    private static final Supplier<Future<String>> METASTORE = once(() -> LakeServers.metastore(new Scratch()));
    private static final Supplier<Future<String>> HDFS = once(() -> LakeServers.hdfs(new Scratch()));

    private SharedServers() {}

    static MySql mysql() {
        // Whoever needs the one needs the other, so they start side by side.
        Future<?> unused = KAFKA.get();
        return Futures.getUnchecked(MYSQL.get());
    }

    static Kafka kafka() {
        return Futures.getUnchecked(KAFKA.get());
    }

    static String metastore() {
        return Futures.getUnchecked(METASTORE.get());
    }

    static String hdfs() {
        return Futures.getUnchecked(HDFS.get());
    }

    private static <T> Supplier<Future<T>> once(Callable<T> start) {
        return Suppliers.memoize(() -> Background.run(start));
    }
}
