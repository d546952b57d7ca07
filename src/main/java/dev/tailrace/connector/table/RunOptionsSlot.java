package dev.tailrace.connector.table;

import java.io.Serializable;
import java.util.function.Supplier;

/**
 * Carries the run's options into the job. Flink shows its job configuration to neither enumerators nor committers, so
 * a plan's operators share this, and it is filled just before they are serialized.
 */
public final class RunOptionsSlot implements Serializable {
    private static final long serialVersionUID = 1L;

    private RunOptions options = RunOptions.NONE;

    public RunOptions get() {
        return options;
    }

    public synchronized <T> T holding(RunOptions run, Supplier<T> serialize) {
        options = run;
        return serialize.get();
    }
}
