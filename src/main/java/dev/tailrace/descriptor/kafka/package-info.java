/** The {@code kafka} and {@code upsert-kafka} connectors. */
@NullMarked
package dev.tailrace.descriptor.kafka;

import org.jspecify.annotations.NullMarked;
