package dev.tailrace.pipeline;

/** What people asked for. It is kept in the state directory. */
public enum Wanted {
    RUNNING,
    PAUSED
}
