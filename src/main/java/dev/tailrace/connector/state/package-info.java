/** What stands between Flink's joins and aggregates and RocksDB. It changes nothing of what is stored. */
@NullMarked
package dev.tailrace.connector.state;

import org.jspecify.annotations.NullMarked;
