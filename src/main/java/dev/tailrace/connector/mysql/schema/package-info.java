/** What a table's columns are, and what statements in the binlog do to them. */
@NullMarked
package dev.tailrace.connector.mysql.schema;

import org.jspecify.annotations.NullMarked;
