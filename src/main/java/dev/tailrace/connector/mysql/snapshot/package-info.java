/** Reads a table in chunks, each as it was at one known binlog position. */
@NullMarked
package dev.tailrace.connector.mysql.snapshot;

import org.jspecify.annotations.NullMarked;
