/** The state of our operators: a log of records in Flink's keyed state, with a hash index in memory. */
@NullMarked
package dev.tailrace.connector.store;

import org.jspecify.annotations.NullMarked;
