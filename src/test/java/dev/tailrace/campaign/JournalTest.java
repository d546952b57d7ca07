package dev.tailrace.campaign;

import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatNoException;

import com.google.common.base.Splitter;
import dev.tailrace.demo.OrdersTraffic.Change;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The campaign is worth what its judge notices. A change is written as its op and its value. */
final class JournalTest {
    private static final String WRITTEN = "+I1 -U1 +U2 -U2 +U3 -D3 +I4 -D4";

    @ParameterizedTest
    @ValueSource(
            strings = {
                "+I1 -U1 +U3 -D3 +I4 -D4",
                "+I1 -U1 +U2 -U2 +U3 -D3",
                WRITTEN + " +I4 -D4",
                "+I1 " + WRITTEN,
                WRITTEN + " -U4",
                ""
            })
    void noticesAGapOrARepeat(String published) {
        Journal journal = journal();

        assertThatNoException().isThrownBy(() -> journal.check(messages(WRITTEN)));
        assertThatIllegalStateException().isThrownBy(() -> journal.check(messages(published)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"+I1 -U1 +U2 -U2 +U4 -D4", "+I1 -U1 +U2 -D2", WRITTEN})
    void aSnapshotMayShowTheNetEffectOfItsOwnTimeOnly(String published) {
        Journal journal = journal();
        journal.snapshotSince(3);

        assertThatNoException().isThrownBy(() -> journal.check(messages(published)));
        assertThatIllegalStateException().isThrownBy(() -> journal.check(messages("+I1 -U1 +U4 -D4")));
    }

    @Test
    void anAddedColumnMustReachAnOldRowOnce() {
        Journal journal = new Journal();
        changes("+I1").forEach(journal::add);
        journal.addColumn();
        String wide = "1,\"added1\":1";

        assertThatNoException().isThrownBy(() -> journal.check(messages("+I1 -U1 +U" + wide)));
        for (String wrong :
                List.of("+I1", "+I1 -U1 +U1,\"added1\":2", "+I1 -U1 +U%1$s -U%1$s +U%1$s".formatted(wide))) {
            assertThatIllegalStateException().isThrownBy(() -> journal.check(messages(wrong)));
        }
    }

    private static Journal journal() {
        Journal journal = new Journal();
        changes(WRITTEN).forEach(journal::add);
        return journal;
    }

    private static List<String> messages(String text) {
        return changes(text).stream()
                .map(change -> "{\"data\":%s,\"op\":\"%s\"}".formatted(change.data(), change.op()))
                .toList();
    }

    private static List<Change> changes(String text) {
        return Splitter.on(' ')
                .omitEmptyStrings()
                .splitToStream(text)
                .map(change ->
                        new Change("t", 7, change.substring(0, 2), "{\"id\":7,\"n\":" + change.substring(2) + "}"))
                .toList();
    }
}
