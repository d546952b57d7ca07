package dev.tailrace.connector.mysql;

/** Spreads rows evenly over time. */
final class Throttle {
    private static final double LONGEST_BURST_SECONDS = 0.1;

    private final double rowsPerSecond;
    private double saved;
    private long lastRefill = System.nanoTime();

    /** Zero is no limit. */
    Throttle(double rowsPerSecond) {
        this.rowsPerSecond = rowsPerSecond;
    }

    /** How many of the wanted rows may be read now. */
    int allow(int wanted) {
        if (rowsPerSecond == 0) {
            return wanted;
        }
        long now = System.nanoTime();
        saved = Math.min(saved + rowsPerSecond * (now - lastRefill) / 1e9, 1 + rowsPerSecond * LONGEST_BURST_SECONDS);
        lastRefill = now;
        return (int) Math.min(wanted, saved);
    }

    void spend(int rows) {
        saved -= rows;
    }
}
