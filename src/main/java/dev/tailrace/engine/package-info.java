/** The one seam to Flink: plan, start, observe, stop. */
@NullMarked
package dev.tailrace.engine;

import org.jspecify.annotations.NullMarked;
