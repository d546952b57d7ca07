package dev.tailrace.connector.mysql.report;

import dev.tailrace.connector.compare.Comparison;

/**
 * How far a repair has come.
 *
 * @param id the one in the run's options
 * @param mended what it has published so far
 * @param committed whether it is over, and a complete checkpoint holds all of that
 */
public record RepairReport(String id, Comparison mended, boolean committed) {}
