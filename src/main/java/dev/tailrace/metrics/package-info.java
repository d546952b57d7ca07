/** The pipeline's status as Micrometer meters. */
@NullMarked
package dev.tailrace.metrics;

import org.jspecify.annotations.NullMarked;
