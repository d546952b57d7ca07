package dev.tailrace.connector.hudi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tailrace.connector.commit.SinkProgress;
import dev.tailrace.connector.table.RunOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.hudi.common.model.HoodieTableType;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Writers and readers of a real table, on timelines that a running service would take long to make. */
final class TimelineTest {
    private static final DateTimeFormatter COMMIT_TIME = DateTimeFormatter.ofPattern("yyyyMMddHHmmssSSS");
    private static final SinkProgress NO_STATE = new SinkProgress(0, 0);

    @TempDir
    Path directory;

    @TempDir
    Path scratch;

    private final Configuration options = new Configuration();
    private final HudiTable table =
            new HudiTable("t", RowType.of(new IntType(), new IntType()), List.of("f0"), List.of(), "", false, options);

    @BeforeEach
    void placeTable() {
        options.set(HudiOptions.PATH, directory.toString());
    }

    @ParameterizedTest
    @EnumSource
    void aStreamFindsItsStampInTheArchive(HoodieTableType type) throws Exception {
        options.set(HudiOptions.TYPE, type).set(HudiOptions.RETAINED_COMMITS, 1);
        try (CommitWriter stream = stream(NO_STATE)) {
            stream.write(6, 1, row(1, 60));
            stream.write(7, 1, row(1, 70));
        }
        try (CommitWriter batch = new CommitWriter(table, "batch", true, RunOptions.NONE, scratch)) {
            for (int group = 1; group <= 22; group++) {
                batch.write(1, group, row(1, group));
            }
            batch.finish();
        }
        assertThat(StoredTable.writes(NewTable.createIfMissing(table)).countInstants())
                .as("commits that are not archived")
                .isLessThanOrEqualTo(22);

        assertThatThrownBy(() -> stream(NO_STATE)).hasMessageContaining("before it lost its state");
        assertThatThrownBy(() -> stream(new SinkProgress(8, 8))).hasMessageContaining("no longer holds");
        try (CommitWriter stream = stream(new SinkProgress(7, 6))) {
            stream.write(7, 1, row(1, 70));
            stream.write(7, 2, row(2, 70));
        }
        assertThat(rows()).containsExactlyInAnyOrder("+I(1,22)", "+I(2,70)");
    }

    @Test
    void aStartInTheFuturePassesOverTheCommitsBeforeIt() throws Exception {
        try (CommitWriter stream = stream(NO_STATE)) {
            stream.write(1, 1, row(1, 1));
            options.set(HudiOptions.START_COMMIT, "29990101000000");
            TableFollower follower = new TableFollower(table, table.key(), scratch, TableFollower.Cursor.START);
            assertThat(read(follower)).isEmpty();
            stream.write(2, 1, row(2, 2));
            assertThat(read(follower)).isEmpty();

            // Stands for the clock's reaching the start.
            LocalDateTime start = LocalDateTime.now(ZoneOffset.UTC).plus(Duration.ofMillis(1));
            options.set(HudiOptions.START_COMMIT, COMMIT_TIME.format(start));
            Awaitility.await().until(() -> LocalDateTime.now(ZoneOffset.UTC).isAfter(start));
            stream.write(3, 1, row(3, 3));
            assertThat(read(follower)).containsExactly("+U(3,3)");
        }
    }

    @Test
    void aWriterWaitsForAClockThatIsBehindTheTable() throws Exception {
        stream(NO_STATE).close();
        Path later = Files.createFile(directory.resolve(".hoodie/timeline/29990101000000000.commit.requested"));
        assertThatThrownBy(() -> stream(NO_STATE)).hasMessageContaining("has a commit of 29990101000000000 UTC");

        Files.delete(later);
        stream(NO_STATE).close();
    }

    @Test
    void aCreationThatWasCutShortIsDoneAgain() throws Exception {
        Files.createFile(Files.createDirectories(directory.resolve(".tailrace/draft/.hoodie"))
                .resolve("hoodie.properties"));
        Files.createDirectories(directory.resolve(".hoodie/timeline"));
        try (CommitWriter stream = stream(NO_STATE)) {
            stream.write(1, 1, row(1, 1));
        }
        assertThat(rows()).containsExactly("+I(1,1)");
    }

    @Test
    void aTimelineWithoutItsPropertiesIsLeftAlone() throws Exception {
        Path commit = Files.createFile(Files.createDirectories(directory.resolve(".hoodie/timeline"))
                .resolve("20260101000000000.commit.requested"));

        assertThatThrownBy(() -> stream(NO_STATE)).hasMessageContaining("has a timeline, but no hoodie.properties");
        assertThat(commit).exists();
    }

    private CommitWriter stream(SinkProgress saved) throws Exception {
        CommitWriter writer = new CommitWriter(table, "stream", false, RunOptions.NONE, scratch);
        try {
            writer.resume(List.of(), saved);
        } catch (RuntimeException e) {
            writer.close();
            throw e;
        }
        return writer;
    }

    private List<String> rows() throws IOException {
        return read(new TableFollower(table, List.of(), scratch, TableFollower.Cursor.START));
    }

    private static List<String> read(TableFollower follower) throws IOException {
        List<String> rows = new ArrayList<>();
        boolean more = true;
        while (more) {
            more = follower.step(row -> rows.add(row.toString()));
        }
        return rows;
    }

    private static List<RowData> row(int key, int value) {
        return List.of(GenericRowData.of(key, value));
    }
}
