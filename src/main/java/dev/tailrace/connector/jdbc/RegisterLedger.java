package dev.tailrace.connector.jdbc;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Maps;
import dev.tailrace.connector.commit.BatchTarget;
import dev.tailrace.connector.commit.SinkProgress;
import dev.tailrace.connector.commit.SinkState;
import dev.tailrace.connector.io.StateJson;
import dev.tailrace.connector.owner.Claim;
import dev.tailrace.connector.owner.Fence;
import dev.tailrace.problem.ErrorCode;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Keeps a sink's last checkpoint in the {@link TableRegister}, beside its pipeline's claim. The entry's name is drawn
 * when the state begins, so a state is never taken for another whose checkpoints happen to have the same numbers.
 */
final class RegisterLedger implements Ledger {
    private static final String PREFIX = "written-";

    /** The claim is empty for a batch job. */
    private record Written(String claim, long checkpoint) {}

    private final Target target;
    private final SinkState state;
    private final Optional<Fence> fence;
    private final String claim;
    private final String entry;
    private final boolean entered;
    /** What the entries have in common that the sinks of one process begin. */
    private final String siblings;

    /** The saved entry is the one that the state names. */
    RegisterLedger(Target target, BatchTarget.Sink sink, Optional<String> savedEntry) {
        this.target = target;
        this.state = sink.state();
        this.fence = sink.run()
                .fence(TableRegister.outputOf(
                        target.connection(), target.table(), !target.key().isEmpty()));
        this.claim = fence.map(open -> open.claim().id()).orElse("");
        this.siblings =
                PREFIX + fence.map(open -> open.claim().holder().process()).orElse(state.id()) + "-";
        this.entered = savedEntry.isPresent();
        this.entry = savedEntry.orElse(state.isRestored() ? PREFIX + state.id() : siblings + sink.ordinal());
    }

    /** The names of the entries that say that the claim's pipeline has written rows. */
    static List<String> writtenBy(Claim claim, Map<String, String> entries) {
        return writtenIn(entries).entrySet().stream()
                .filter(found -> found.getValue().claim().equals(claim.id())
                        && found.getValue().checkpoint() > 0)
                .map(Map.Entry::getKey)
                .toList();
    }

    @Override
    public void resume(Connection connection) throws SQLException {
        // A commit of the last run may still be under way, and the reads that follow must see it.
        TableRegister.lock(connection, target.table(), List.of(entry));
        Map<String, String> entries = TableRegister.read(connection, target.table());
        Map<String, Written> written = writtenIn(entries);
        long last = written.containsKey(entry)
                ? written.get(entry).checkpoint()
                : withoutEntry(connection, !written.isEmpty());
        if (fence.isPresent()) {
            // The state of a pipeline that was replaced, or has started again, must not find its entry.
            Set<String> claims = Claim.in(entries).stream().map(Claim::id).collect(toSet());
            for (Map.Entry<String, Written> other : written.entrySet()) {
                String owner = other.getValue().claim();
                boolean startedAgain = owner.equals(claim)
                        && !state.isRestored()
                        && !other.getKey().startsWith(siblings);
                if (!other.getKey().equals(entry) && (startedAgain || !(owner.isEmpty() || claims.contains(owner)))) {
                    TableRegister.remove(connection, target.table(), other.getKey());
                }
            }
        }
        if (!new Written(claim, last).equals(written.get(entry))) {
            note(connection, last);
        }
    }

    @Override
    public long check(Connection connection, boolean locks) throws SQLException {
        Map<String, String> entries = locks
                ? TableRegister.lock(
                        connection,
                        target.table(),
                        Stream.concat(fence.stream().map(open -> open.claim().entry()), Stream.of(entry))
                                .toList())
                : TableRegister.read(connection, target.table());
        Written written = writtenIn(entries).get(entry);
        // A server that is behind has old claims too, and those are not the news.
        if (written != null && written.checkpoint() < state.progress().written()) {
            throw SinkProgress.behind(target.toString());
        }
        if (fence.isPresent()) {
            fence.get().check(Claim.in(entries).isEmpty() ? TableRegister.read(connection, target.table()) : entries);
        }
        if (written == null) {
            throw ErrorCode.JOB_FAILED.failure(
                    "%s no longer says how far %s has got".formatted(TableRegister.TABLE, target),
                    "leave its rows in place");
        }
        state.progress().check(written.checkpoint(), target.toString(), TableRegister.startOver(target.table()));
        return written.checkpoint();
    }

    @Override
    public void note(Connection connection, long checkpointId) throws SQLException {
        TableRegister.put(connection, target.table(), entry, StateJson.write(new Written(claim, checkpointId)));
    }

    @Override
    public boolean isShared(Connection connection) throws SQLException {
        return Claim.in(TableRegister.read(connection, target.table())).size() > 1;
    }

    @Override
    public Optional<String> entry() {
        return Optional.of(entry);
    }

    @Override
    public void forget(Connection connection) throws SQLException {
        TableRegister.remove(connection, target.table(), entry);
    }

    @Override
    public void close() {
        fence.ifPresent(Fence::close);
    }

    /** The sink is new, or wrote before there was a register, or its entry is gone. */
    private long withoutEntry(Connection connection, boolean othersHaveOne) throws SQLException {
        if (entered && othersHaveOne) {
            throw SinkProgress.behind(target.toString());
        }
        if (!target.key().isEmpty()) {
            // A table that was moved without its register still has to pass the sample.
            return state.progress().written();
        }
        return entered || (!state.isRestored() && !JdbcCalls.hasRows(connection, target.table()))
                ? 0
                : AppendLog.last(connection, state.id());
    }

    private static Map<String, Written> writtenIn(Map<String, String> entries) {
        return Maps.transformValues(
                Maps.filterKeys(entries, name -> name.startsWith(PREFIX)), json -> StateJson.read(json, Written.class));
    }
}
