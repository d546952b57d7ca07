package dev.tailrace.connector.owner;

import dev.tailrace.connector.io.StateJson;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Problem;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/**
 * A pipeline's right to write an output.
 *
 * @param id twelve characters that stay the same from one instance of the pipeline to the next
 * @param since when the pipeline first claimed the output, in milliseconds
 * @param adopted whether the pipeline wrote the output before it had a register. Such writers go on side by side.
 */
public record Claim(String id, long since, Holder holder, boolean exclusive, boolean adopted) {
    private static final String PREFIX = "claim-";
    private static final Comparator<Claim> OLDEST_FIRST =
            Comparator.comparingLong(Claim::since).thenComparing(Claim::id);

    /** The claims among a register's entries, oldest first. */
    public static List<Claim> in(Map<String, String> entries) {
        return entries.entrySet().stream()
                .filter(entry -> entry.getKey().startsWith(PREFIX))
                .map(entry -> StateJson.read(entry.getValue(), Claim.class))
                .sorted(OLDEST_FIRST)
                .toList();
    }

    boolean conflictsWith(Claim other) {
        return !id.equals(other.id) && (exclusive || other.exclusive) && !(adopted && other.adopted);
    }

    /** Of two pipelines that claim at the same moment, both then agree which one stays. */
    boolean yieldsTo(Claim other) {
        return conflictsWith(other) && OLDEST_FIRST.compare(other, this) < 0;
    }

    /** Its name in the register. */
    public String entry() {
        return PREFIX + id;
    }

    String question() {
        return "question-" + id;
    }

    String answer() {
        return "answer-" + id;
    }

    /** What another pipeline is told. */
    Problem refusal(String output, String name) {
        return new Problem(
                ErrorCode.OUTPUT_OWNED,
                "%s belongs to %s".formatted(output, holder.owner()),
                "give this pipeline an output of its own. To take this one over, set TAILRACE_TAKE_OVER=%s. If the two write different keys, set TAILRACE_SHARED_OUTPUTS=%s for both, and restart the owner first"
                        .formatted(id, name));
    }

    /** What another instance of the same pipeline is told. */
    Problem refusalOfTwin(String output) {
        return new Problem(
                ErrorCode.OUTPUT_OWNED,
                "%s is written by another instance of %s; its state is in %s"
                        .formatted(output, holder.owner(), holder.place()),
                "run one instance only: leave this one stopped, or stop the other and start this one again");
    }
}
