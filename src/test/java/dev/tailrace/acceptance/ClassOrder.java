package dev.tailrace.acceptance;

import java.util.Comparator;
import java.util.List;
import org.junit.jupiter.api.ClassOrderer;
import org.junit.jupiter.api.ClassOrdererContext;

/** Keeps both cores busy from start to end. Classes that are not named here come last. */
public final class ClassOrder implements ClassOrderer {
    private static final List<Class<?>> FIRST = List.of(
            // Its first process makes the launcher's class archive, which every other process waits for.
            ExamplesIT.class,
            // These need no process, and run meanwhile.
            TargetKeysIT.class,
            ValuesIT.class,
            PeersIT.class,
            HudiStreamsIT.class,
            MetastoreIT.class,
            // A long test that started last would run alone.
            OrdersStoryIT.class,
            SqlFeaturesIT.class,
            HudiKillsIT.class,
            TargetsIT.class,
            LifecycleIT.class,
            TransactionsIT.class,
            TargetBatchesIT.class,
            OperationsIT.class,
            EventTimeIT.class,
            QueriesIT.class,
            GeneratedQueriesIT.class,
            TargetProgressIT.class,
            TargetOwnersIT.class,
            KafkaOwnersIT.class,
            KafkaUpkeepIT.class,
            ColumnChangesIT.class,
            ReplicasIT.class,
            StoredStateIT.class,
            HiveMergesIT.class,
            SnapshotIT.class);

    @Override
    public void orderClasses(ClassOrdererContext context) {
        context.getClassDescriptors().sort(Comparator.comparingInt(test -> rank(test.getTestClass())));
    }

    private static int rank(Class<?> test) {
        return FIRST.contains(test) ? FIRST.indexOf(test) : FIRST.size();
    }
}
