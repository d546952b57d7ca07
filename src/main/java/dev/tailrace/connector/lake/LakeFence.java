package dev.tailrace.connector.lake;

import dev.tailrace.connector.owner.Fence;
import dev.tailrace.connector.owner.Output;
import dev.tailrace.connector.owner.Register;
import dev.tailrace.connector.table.RunOptions;
import java.util.Optional;

/** Keeps a lake table's writer to a table that is its own. A batch job claims none, and is let through. */
public final class LakeFence implements AutoCloseable {
    private final Output output;
    private final Optional<Fence> fence;
    private boolean noted;

    public LakeFence(Output output, RunOptions run) {
        this.output = output;
        this.fence = run.fence(output);
    }

    /** Comes before rows show, and at a start with state that has written some. */
    public void checkBeforeRows() {
        fence.ifPresent(open -> {
            open.check();
            if (!noted) {
                try (Register register = output.register().get()) {
                    DirectoryRegister.noteRows(register, open.claim());
                }
                noted = true;
            }
        });
    }

    public void checkWhileIdle() {
        fence.ifPresent(Fence::checkLastSeen);
    }

    @Override
    public void close() {
        fence.ifPresent(Fence::close);
    }
}
