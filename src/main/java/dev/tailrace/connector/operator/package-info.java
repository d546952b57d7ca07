/** Our joins, aggregates and rankings. Each takes whole rows that are added or taken back, and gives the same. */
@NullMarked
package dev.tailrace.connector.operator;

import org.jspecify.annotations.NullMarked;
