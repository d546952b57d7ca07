package dev.tailrace.connector.kafka;

/** An offset in a partition, with the epoch of the leader under which the log was there. */
record LogPlace(long offset, int epoch) {
    static final int NO_EPOCH = -1;

    /**
     * Whether the log that had this place is gone, and a later leader has begun another. Offsets do not tell, once
     * that one is as long.
     */
    boolean isBefore(LogPlace startOfLog) {
        return offset > 0 && epoch != NO_EPOCH && startOfLog.offset == 0 && startOfLog.epoch > epoch;
    }
}
