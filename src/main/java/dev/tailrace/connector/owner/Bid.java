package dev.tailrace.connector.owner;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.tailrace.connector.io.StateJson;
import dev.tailrace.problem.Problem;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** What would become of one register if an instance started now. Making one changes nothing. */
final class Bid {
    private final Output output;
    private final Register register;
    private final Claim claim;
    private final Optional<Claim> earlier;
    private final List<Claim> others;
    private final Optional<Problem> stateMissed;
    private final List<Claim> evicted = new ArrayList<>();
    private final List<Claim> toAsk = new ArrayList<>();
    private final List<Problem> refusals = new ArrayList<>();

    Bid(Output output, Register register, Claimant claimant) {
        this.output = output;
        this.register = register;
        Holder holder = claimant.holder();
        List<Claim> found = Claim.in(register.read());
        earlier = found.stream()
                .filter(old -> holder.isSamePipelineAs(old.holder()))
                .min(Comparator.comparing(old -> !old.holder().state().equals(holder.state())));
        others = found.stream().filter(old -> !earlier.equals(Optional.of(old))).toList();
        boolean takesOver = others.stream().map(Claim::id).anyMatch(claimant.takeOver()::contains);
        claim = new Claim(
                earlier.map(Claim::id).orElseGet(() -> newId(holder.owner(), found)),
                earlier.map(Claim::since).orElseGet(System::currentTimeMillis),
                holder,
                !output.appended() && !claimant.shared().contains(output.name()),
                !takesOver && earlier.map(Claim::adopted).orElse(claimant.hasState()));
        earlier.filter(old -> !holder.hasDirectoryOf(old.holder())).ifPresent(toAsk::add);
        others.forEach(other -> weigh(other, claimant));
        stateMissed = earlier.filter(old -> !claimant.hasState()).flatMap(register::refusalWithoutState);
    }

    /** The same for two instances that start at the same moment, so that one claim replaces the other. */
    private static String newId(Owner owner, List<Claim> taken) {
        String parts = owner + taken.stream().map(Claim::id).toList().toString();
        return Hashing.sha256().hashString(parts, UTF_8).toString().substring(0, 12);
    }

    private void weigh(Claim other, Claimant claimant) {
        if (claimant.takeOver().contains(other.id())) {
            evicted.add(other);
        } else if (claim.conflictsWith(other)) {
            if (earlier.filter(old -> old.conflictsWith(other) && !old.yieldsTo(other))
                    .isPresent()) {
                // It lost a race for the output, and never wrote.
                evicted.add(other);
            } else if (register.isVacated()) {
                toAsk.add(other);
                evicted.add(other);
            } else {
                refusals.add(refusalBy(other));
            }
        }
    }

    Output output() {
        return output;
    }

    Register register() {
        return register;
    }

    List<Problem> refusals() {
        return refusals;
    }

    Optional<Problem> stateMissed() {
        return stateMissed;
    }

    /** The claims that it replaces only if their holders are not running. */
    List<Claim> toAsk() {
        return toAsk;
    }

    Claims.Standing standing() {
        if (!evicted.containsAll(others) || (!output.appended() && !claim.exclusive())) {
            return Claims.Standing.SHARED;
        }
        return earlier.isEmpty() && others.isEmpty() ? Claims.Standing.UNCLAIMED : Claims.Standing.OURS;
    }

    Problem refusalBy(Claim other) {
        return other.id().equals(claim.id())
                ? other.refusalOfTwin(output.toString())
                : other.refusal(output.toString(), output.name());
    }

    void enter() {
        // The new claim first, so that an evicted pipeline never finds the output free.
        register.put(claim.entry(), StateJson.write(claim));
        evicted.forEach(other -> register.remove(other.entry()));
        for (Claim other : Claim.in(register.read())) {
            if (claim.yieldsTo(other)) {
                register.remove(claim.entry());
                throw refusalBy(other).toException();
            }
        }
        register.claimed();
    }
}
