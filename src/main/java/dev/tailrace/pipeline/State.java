package dev.tailrace.pipeline;

/** What the pipeline is seen to do. */
public enum State {
    STARTING,
    SNAPSHOTTING,
    STREAMING,
    PAUSED,
    /** A passing fault; the supervisor tries again. */
    RECOVERING,
    /** Another try cannot help. */
    FAILED,
    /** The input was bounded, and has ended. */
    FINISHED;

    public boolean isReady() {
        return isRunning() || this == PAUSED || this == FINISHED;
    }

    public boolean isRunning() {
        return this == SNAPSHOTTING || this == STREAMING;
    }
}
