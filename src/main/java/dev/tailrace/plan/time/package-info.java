/** Rewrites queries on event time, so that no row is dropped without a trace. */
@NullMarked
package dev.tailrace.plan.time;

import org.jspecify.annotations.NullMarked;
