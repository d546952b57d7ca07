/** Flink's Kafka connector, with the defaults that make it exact. */
@NullMarked
package dev.tailrace.connector.kafka;

import org.jspecify.annotations.NullMarked;
