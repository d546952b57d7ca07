package dev.tailrace.campaign;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import dev.tailrace.testbed.Await;
import dev.tailrace.testbed.Background;
import java.time.Duration;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Future;
import java.util.regex.Pattern;
import org.apache.flink.util.function.ThrowingConsumer;

/** Deals faults like cards, so that every kind comes once before any comes again. One need not be over when the next comes. */
final class Faults {
    private static final int SNAPSHOT_ROWS_PER_SECOND = 200;

    private final Rig rig;
    private final Random random;
    private final Map<String, ThrowingConsumer<Subject, Exception>> kinds;
    private final Multiset<String> dealt = TreeMultiset.create();

    /** Only the kinds whose names contain a match of the pattern are drawn. */
    Faults(Rig rig, long seed, Pattern wanted) {
        this.rig = rig;
        this.random = new Random(seed);
        Kills kills = new Kills(random);
        Outages outages = new Outages(rig, random);
        Mishaps mishaps = new Mishaps(random);
        Map<String, ThrowingConsumer<Subject, Exception>> all =
                ImmutableMap.<String, ThrowingConsumer<Subject, Exception>>builder()
                        .put("SIGKILL at any moment", kills::atAnyMoment)
                        .put("SIGKILL in a checkpoint", kills::inACheckpoint)
                        .put("SIGKILL in a commit", kills::inACommit)
                        .put("SIGKILL in a pause", kills::inAPause)
                        .put("SIGKILL in a repair", any -> {
                            Subject subject = oneOf(rig.capturing());
                            kills.inARepair(subject, rig.journal(subject));
                        })
                        .put("MySQL killed", any -> outages.killMySql())
                        .put("MySQL stalled", any -> outages.stallMySql())
                        .put("MySQL cut off", any -> outages.cutMySql())
                        .put("MySQL failed over", any -> outages.failOver())
                        .put("the totals failed over too early", any -> outages.failOverTooEarly())
                        .put("a column added", any -> new Upkeep(rig).addAColumn())
                        .put(
                                "partitions added",
                                any -> new Upkeep(rig).addPartitions(oneOf(rig.capturing()), 1 + random.nextInt(2)))
                        .put("a broker's disk lost", any -> outages.loseABrokersDisk())
                        .put("Kafka killed", any -> outages.killKafka())
                        .put("Kafka stalled", any -> outages.stallKafka())
                        .put("a full disk", any -> outages.fillTheDisk())
                        .put("a damaged checkpoint", mishaps::damageTheCheckpoint)
                        .put("a second process", mishaps::startASecondProcess)
                        .put("a twin", mishaps::startATwin)
                        .put("pauses and resumes at once", mishaps::pauseAndResumeAtOnce)
                        .buildOrThrow();
        this.kinds = Maps.filterKeys(all, wanted.asPredicate()::test);
        checkArgument(!kinds.isEmpty(), "none of %s matches %s", all.keySet(), wanted);
    }

    /** Returns how many there were of each kind. */
    Multiset<String> inject(int count) throws Exception {
        intoTheSnapshots();
        List<String> deck = new ArrayList<>();
        while (dealt.size() < count) {
            if (deck.isEmpty()) {
                deck.addAll(kinds.keySet());
                Collections.shuffle(deck, random);
            }
            Await.sleep(Duration.ofMillis(random.nextInt(2000)));
            inject(deck.remove(0), oneOf(rig.all()));
        }
        return dealt;
    }

    /** The rate limit makes them last long enough to be hit. */
    private void intoTheSnapshots() throws Exception {
        for (Subject subject : rig.capturing()) {
            subject.in("RECOVERING").service().limit(SNAPSHOT_ROWS_PER_SECOND);
        }
        rig.proxy.leadTo(rig.mysql.primary().port());
        List<Future<?>> snapshots = new ArrayList<>();
        for (Subject subject : rig.capturing()) {
            Kills own = new Kills(new Random(random.nextLong()));
            snapshots.add(Background.run(() -> {
                subject.service().resume();
                announce("SIGKILL in the snapshot", subject);
                own.inTheSnapshot(subject);
                announce("SIGKILL in the hand-over", subject);
                own.inTheHandOver(subject);
                subject.streaming();
                rig.journal(subject).snapshotSince(0);
                subject.service().limit(null);
                return subject;
            }));
        }
        for (Future<?> snapshot : snapshots) {
            snapshot.get();
        }
    }

    private void inject(String kind, Subject subject) throws Exception {
        announce(kind, subject);
        kinds.get(kind).accept(subject);
    }

    private synchronized void announce(String kind, Subject subject) {
        dealt.add(kind);
        System.err.printf(
                "%s %3d %s (%s)%n",
                LocalTime.now(ZoneId.systemDefault()).truncatedTo(ChronoUnit.SECONDS), dealt.size(), kind, subject);
    }

    private Subject oneOf(List<Subject> subjects) {
        return subjects.get(random.nextInt(subjects.size()));
    }
}
