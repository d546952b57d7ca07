package dev.tailrace.connector.mysql.report;

import java.time.InstantSource;

/** Tells when the source has come to the end of old changes, whose last rows need not wait for the next scheduled checkpoint. */
public final class BacklogEnd {
    private static final long OLD_MILLIS = 2000;
    /** A shorter silence is the server or the network drawing breath. */
    private static final long SILENCE_MILLIS = 50;

    private final InstantSource clock;
    private boolean rowsWait;
    private volatile long drySince;

    BacklogEnd(InstantSource clock) {
        this.clock = clock;
    }

    public void moreRows() {
        rowsWait = true;
        drySince = 0;
    }

    public void ranDry() {
        if (rowsWait && drySince == 0) {
            drySince = clock.millis();
        }
    }

    public void checkpointed() {
        rowsWait = false;
        drySince = 0;
    }

    /** Any thread may ask. */
    boolean isReached(long readUpToMillis) {
        long since = drySince;
        return since != 0 && since - readUpToMillis > OLD_MILLIS && clock.millis() - since > SILENCE_MILLIS;
    }
}
