package dev.tailrace.campaign;

import java.sql.SQLException;

/** What operators do to tables and topics while the services run. */
record Upkeep(Rig rig) {
    /** Table mode must bring it to the old rows unasked. The script does not declare it, and must go on. */
    void addAColumn() throws SQLException {
        Subject subject = rig.coupons.streaming();
        Journal journal = rig.journal(subject);
        long repairs = repairsOf(subject);
        int first = journal.size();
        String column = journal.addColumn();
        rig.mysql.primary().execute("ALTER TABLE shop.coupons ADD " + column, "ALTER TABLE shop.orders ADD " + column);
        subject.service().await("the old rows have the column", () -> repairsOf(subject) > repairs);
        subject.streaming();
        journal.snapshotSince(first);
    }

    void addPartitions(Subject capturing, int more) {
        rig.kafka.addPartitions("shop." + capturing, more);
    }

    private static long repairsOf(Subject subject) {
        return subject.log().filter(line -> line.contains("Repaired: ")).count();
    }
}
