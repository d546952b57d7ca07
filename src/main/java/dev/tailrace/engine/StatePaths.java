package dev.tailrace.engine;

import java.nio.file.Path;

/** The parts of the state directory that Flink writes. */
public record StatePaths(Path root) {
    /** Checkpoints, and the savepoint that a pause or a shutdown leaves. The newest is where the next job starts. */
    public Path checkpoints() {
        return root.resolve("checkpoints");
    }

    /** Savepoints that people asked for. Nothing here is ever restored or deleted unasked. */
    public Path savepoints() {
        return root.resolve("savepoints");
    }

    /** Scratch space, emptied at every start. */
    public Path work() {
        return root.resolve("work");
    }
}
