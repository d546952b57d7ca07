/** A column's value: read from a SELECT or from the binlog into one form, and from there turned into Flink's. */
@NullMarked
package dev.tailrace.connector.mysql.value;

import org.jspecify.annotations.NullMarked;
