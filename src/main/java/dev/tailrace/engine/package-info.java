/** The one seam to a running Flink: start, observe, stop. */
@NullMarked
package dev.tailrace.engine;

import org.jspecify.annotations.NullMarked;
