package dev.tailrace.connector.owner;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.tailrace.problem.ErrorCode;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;

/**
 * Stops a sink whose output is no longer its own. While it is open, it also tells a second instance that this one is
 * running.
 */
public final class Fence implements AutoCloseable {
    static final Duration INTERVAL = Duration.ofSeconds(1);

    private final Holder holder;
    private final Output output;
    private final Register register;
    private final Thread watcher = new Thread(this::watch, "tailrace-fence");
    private final CountDownLatch closed = new CountDownLatch(1);
    private final Claim claim;
    private volatile Map<String, String> lastSeen;

    private Fence(Holder holder, Output output, Register register) {
        this.holder = holder;
        this.output = output;
        this.register = register;
        this.lastSeen = register.read();
        this.claim = claimIn(lastSeen, holder, output);
    }

    /** Throws unless the output is the holder's. */
    public static Fence open(Holder holder, Output output) {
        Register register = output.register().get();
        try {
            Fence fence = new Fence(holder, output, register);
            fence.watcher.setDaemon(true);
            fence.watcher.start();
            return fence;
        } catch (RuntimeException e) {
            register.close();
            throw e;
        }
    }

    public Claim claim() {
        return claim;
    }

    /** Asks the store. For just before a commit. */
    public void check() {
        check(read());
    }

    /** For entries that the sink has read, and locked, in the transaction that it is about to commit. */
    public void check(Map<String, String> entries) {
        claimIn(entries, holder, output);
    }

    /** Asks nobody, and may be a moment behind. For a checkpoint with nothing to commit. */
    public void checkLastSeen() {
        check(lastSeen);
    }

    /** Does not wait long for a store that is away. */
    @Override
    public void close() {
        closed.countDown();
        Uninterruptibles.joinUninterruptibly(watcher, INTERVAL);
    }

    private static Claim claimIn(Map<String, String> entries, Holder holder, Output output) {
        List<Claim> claims = Claim.in(entries);
        Optional<Claim> ours = claims.stream()
                .filter(claim -> claim.holder().process().equals(holder.process()))
                .findFirst();
        for (Claim other : claims) {
            if (holder.hasDirectoryOf(other.holder())) {
                // Ours, or an earlier process's in a store that has gone back. The next start tells how far.
                continue;
            }
            if (ours.isEmpty() && holder.isSamePipelineAs(other.holder())) {
                throw other.refusalOfTwin(output.toString()).toException();
            }
            if (ours.map(claim -> claim.yieldsTo(other)).orElse(other.exclusive() && !other.adopted())) {
                throw other.refusal(output.toString(), output.name()).toException();
            }
        }
        return ours.orElseThrow(() -> ErrorCode.JOB_FAILED.failure(
                output + " no longer names this pipeline as its owner", "leave its record of owners in place"));
    }

    private synchronized Map<String, String> read() {
        Map<String, String> entries = register.read();
        lastSeen = entries;
        return entries;
    }

    private void watch() {
        try {
            do {
                answer();
            } while (!Uninterruptibles.awaitUninterruptibly(closed, INTERVAL));
        } finally {
            synchronized (this) {
                register.close();
            }
        }
    }

    private synchronized void answer() {
        try {
            Map<String, String> entries = read();
            check(entries);
            String question = entries.get(claim.question());
            if (question != null && !question.equals(entries.get(claim.answer())) && closed.getCount() > 0) {
                register.put(claim.answer(), question);
            }
        } catch (RuntimeException foundByTheNextCheck) {
            // Only the sink's own thread can fail the job.
        }
    }
}
