package dev.tailrace.campaign;

import static com.google.common.base.Preconditions.checkState;

import dev.tailrace.testbed.Await;
import dev.tailrace.testbed.MySql;
import dev.tailrace.testbed.Proxy;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.apache.kafka.clients.admin.ListTopicsOptions;

/** Faults of the servers, the network and the disk. The services must get over each with no help. */
record Outages(Rig rig, Random random) {
    private static final String PROGRESS = "SELECT * FROM shop.tailrace_outputs WHERE entry LIKE 'written-%'";
    private static final String TOTALS = "CHECKSUM TABLE shop.region_revenue, shop.region_discounts";

    void killMySql() throws IOException {
        rig.mysql.primary().kill();
        rig.mysql.primary().startAgain();
    }

    void killKafka() throws IOException {
        rig.kafka.kill();
        rig.kafka.startAgain();
    }

    void stallMySql() {
        rig.proxy.set(Proxy.Flow.HELD);
        Await.sleep(stall());
        rig.proxy.set(Proxy.Flow.PASSING);
    }

    void stallKafka() throws IOException {
        rig.kafka.freeze(stall());
    }

    /** What was last sent is lost, so a commit may have happened and never be answered. */
    void cutMySql() {
        rig.proxy.set(Proxy.Flow.SWALLOWED);
        Await.sleep(Duration.ofMillis(random.nextInt(1200)));
        rig.proxy.cut();
        rig.proxy.set(Proxy.Flow.PASSING);
    }

    void failOver() throws SQLException {
        rig.mysql.failOver();
        Await.sleep(Duration.ofMillis(random.nextInt(2000)));
        rig.proxy.cut();
    }

    /** The totals' address leads to the replica before that has caught up. Their service must stop, and write nothing there. */
    void failOverTooEarly() throws Exception {
        rig.orders.committing();
        MySql lagging = rig.mysql.holdBackReplica();
        List<List<String>> progress = lagging.rows(PROGRESS);
        List<List<String>> totals = lagging.rows(TOTALS);
        Await.until(
                "both totals have moved on",
                Subject.PATIENCE,
                () -> Collections.disjoint(rig.mysql.primary().rows(PROGRESS), progress));
        rig.totalsProxy.leadTo(lagging.port());
        rig.totalsProxy.cut();
        rig.orders.mustStopWith("TARGET_BEHIND");
        checkState(lagging.rows(TOTALS).equals(totals), "the totals were written on a server that is behind");
        rig.mysql.releaseReplica();
        rig.totalsProxy.leadTo(rig.proxy.port());
        failOver();
        rig.orders.service().resume();
    }

    /** The topics that the services made must outlive it, with nothing to repair. */
    void loseABrokersDisk() throws IOException {
        Await.until(
                "every replica is in step",
                Subject.PATIENCE,
                () ->
                        rig
                                .kafka
                                .call(admin -> admin.listTopics(new ListTopicsOptions().listInternal(true))
                                        .names())
                                .stream()
                                .flatMap(topic -> rig.kafka.describe(topic).partitions().stream())
                                .allMatch(partition -> partition.isr().size()
                                        == partition.replicas().size()));
        rig.kafka.loseDisk(Rig.BROKERS);
    }

    void fillTheDisk() throws IOException {
        // A process that cannot write its state at its start exits, and says so.
        rig.all().forEach(Subject::streaming);
        rig.disk.keepFull(Duration.ofMillis(2000 + random.nextInt(4000)));
        rig.disk.makeRoom();
    }

    /** Some outlast the 20 seconds after which a connection is given up. */
    private Duration stall() {
        return Duration.ofMillis(random.nextInt(5) == 0 ? 27_000 : 500 + random.nextInt(4000));
    }
}
