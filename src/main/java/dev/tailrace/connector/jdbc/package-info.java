/** Flink's JDBC connector, for the aggregate tables. */
@NullMarked
package dev.tailrace.connector.jdbc;

import org.jspecify.annotations.NullMarked;
