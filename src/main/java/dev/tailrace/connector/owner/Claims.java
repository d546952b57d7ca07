package dev.tailrace.connector.owner;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Maps;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.tailrace.problem.Problem;
import dev.tailrace.problem.ProblemException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;

/** An instance's claims to all of its outputs. It gets all of them or none. */
public final class Claims implements AutoCloseable {
    /** How long a running instance has to answer. One that is slower loses the output, and its fence stops it. */
    private static final Duration PATIENCE = Fence.INTERVAL.multipliedBy(6);

    /** Whose an output is, if nothing refuses the claim. */
    public enum Standing {
        UNCLAIMED,
        OURS,
        SHARED
    }

    private final List<Register> registers = new ArrayList<>();
    private final List<Bid> bids = new ArrayList<>();

    private Claims() {}

    /** Reads the registers, and changes nothing. */
    public static Claims of(Claimant claimant, List<Output> outputs) {
        Claims claims = new Claims();
        try {
            // Where two inserts write one output, the exclusive claim is the one that stays.
            for (Output output : outputs.stream()
                    .sorted(Comparator.comparing(Output::appended).reversed())
                    .toList()) {
                Register register = output.register().get();
                claims.registers.add(register);
                claims.bids.add(new Bid(output, register, claimant));
            }
            return claims;
        } catch (RuntimeException e) {
            claims.close();
            throw e;
        }
    }

    /** One for each other pipeline that stands in the way. */
    public List<Problem> refusals() {
        return bids.stream().flatMap(bid -> bid.refusals().stream()).distinct().toList();
    }

    /** One for each output that cannot be written without the state that is gone. */
    public List<Problem> refusalsWithoutState() {
        return bids.stream()
                .flatMap(bid -> bid.stateMissed().stream())
                .distinct()
                .toList();
    }

    /** Whether another instance is running shows only when it is asked, and asking is a write. */
    public List<Problem> warnings() {
        return bids.stream()
                .flatMap(bid -> bid.toAsk().stream()
                        .map(other -> Problem.warning(
                                "%s was last written by %s, with its state in %s"
                                        .formatted(
                                                bid.output(),
                                                other.holder().owner(),
                                                other.holder().place()),
                                "if that one is still running, stop it first, or this one is refused")))
                .distinct()
                .toList();
    }

    public Standing standing(String kind, String name) {
        return bids.stream()
                .filter(bid ->
                        bid.output().kind().equals(kind) && bid.output().name().equals(name))
                .map(Bid::standing)
                .max(Comparator.naturalOrder())
                .orElse(Standing.UNCLAIMED);
    }

    /** Enters the claims, or throws who stands in the way. The outputs must exist. */
    public void take() {
        ProblemException.throwIfAny(refusals());
        refuseIfAnswered();
        // Only now, since their cures would harm an instance that is running.
        ProblemException.throwIfAny(refusalsWithoutState());
        bids.forEach(Bid::enter);
    }

    @Override
    public void close() {
        registers.forEach(Register::close);
    }

    /** Tells a second instance from one that has lost its state, with no clock that two machines must share. */
    private void refuseIfAnswered() {
        List<Bid> asking = bids.stream().filter(bid -> !bid.toAsk().isEmpty()).toList();
        if (asking.isEmpty()) {
            return;
        }
        Map<Bid, Map<String, String>> before =
                Maps.toMap(asking, bid -> bid.register().read());
        String question = UUID.randomUUID().toString();
        asking.forEach(bid -> bid.toAsk().forEach(other -> bid.register().put(other.question(), question)));
        for (Stopwatch waited = Stopwatch.createStarted(); waited.elapsed().compareTo(PATIENCE) < 0; ) {
            Uninterruptibles.sleepUninterruptibly(Fence.INTERVAL.dividedBy(4));
            before.forEach((bid, then) -> {
                Map<String, String> now = bid.register().read();
                // Any new answer counts, also one to a third instance. So does a third instance's new claim.
                ProblemException.throwIfAny(bid.toAsk().stream()
                        .filter(other -> Stream.of(other.answer(), other.entry())
                                .anyMatch(name -> !Objects.equals(then.get(name), now.get(name))))
                        .map(bid::refusalBy)
                        .toList());
            });
        }
    }
}
