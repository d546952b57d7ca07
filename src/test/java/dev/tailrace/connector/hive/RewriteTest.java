package dev.tailrace.connector.hive;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Stopwatch;
import dev.tailrace.connector.lake.TableLock;
import dev.tailrace.testbed.Await;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class RewriteTest {
    private static final ObjectIdentifier ID = ObjectIdentifier.of("catalog", "default", "t");

    @TempDir
    Path warehouse;

    private HiveTable table;

    @BeforeEach
    void declareTable() {
        table = new HiveTable(
                ID,
                RowType.of(new IntType(), new IntType()),
                List.of("f1"),
                HiveTable.withDefaults(ID, Map.of(), warehouse.toString(), Optional.empty()));
    }

    /** The empty partitions make a listing so slow that an insert is published and over within it. */
    @Test
    void aListingNeverHoldsAPartOfAnInsert() throws Exception {
        for (int partition = 0; partition < 3000; partition++) {
            Files.createDirectories(warehouse.resolve("t/f1=" + partition));
        }
        for (int round = 0; round < 8; round++) {
            Stopwatch watch = Stopwatch.createStarted();
            TableFiles.list(table.location());
            Duration intoTheListing = watch.elapsed().multipliedBy(round).dividedBy(8);
            CompletableFuture<Set<String>> listing;
            try (Rewrite rewrite = Rewrite.begin(table)) {
                stageTenFiles("part-" + round);
                rewrite.commit(Set.of(), Map.of());
                listing = CompletableFuture.supplyAsync(
                        () -> new Listings().of(table).keySet());
                Await.sleep(intoTheListing);
            }

            assertThat(listing.get()).hasSize(10 * (round + 1));
        }
    }

    @Test
    void aRewriteThatCannotBeginKeepsNoLock() throws IOException {
        Files.createFile(Files.createDirectories(warehouse.resolve("t/.tailrace/rewrite"))
                .resolve("manifest"));

        assertThatThrownBy(() -> Rewrite.begin(table)).hasMessageContaining("cannot be read");
        TableLock.tryAcquire(table.location(), TableLock.WHOLE).orElseThrow().close();
    }

    private void stageTenFiles(String name) throws IOException {
        Path staged = Path.of(Rewrite.stagingOf(table).getPath());
        for (int partition = 0; partition < 3000; partition += 300) {
            Files.createFile(
                    Files.createDirectories(staged.resolve("f1=" + partition)).resolve(name));
        }
    }
}
