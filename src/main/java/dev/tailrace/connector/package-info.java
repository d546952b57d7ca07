/** What the connectors share. Code here and below runs inside the Flink job, and never uses Quarkus. */
@NullMarked
package dev.tailrace.connector;

import org.jspecify.annotations.NullMarked;
