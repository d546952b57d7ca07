package dev.tailrace.connector.mysql;

/** Counts the complete checkpoints that were taken after some moment. */
final class CheckpointWatch {
    private long first = Long.MAX_VALUE;
    private int completed;

    void reset() {
        first = Long.MAX_VALUE;
        completed = 0;
    }

    void taken(long checkpointId) {
        first = Math.min(first, checkpointId);
    }

    void completed(long checkpointId) {
        completed += checkpointId >= first ? 1 : 0;
    }

    int completedSinceReset() {
        return completed;
    }
}
