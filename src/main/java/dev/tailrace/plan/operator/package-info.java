/** Puts our operators in the place of Flink's, in the optimized tree. */
@NullMarked
package dev.tailrace.plan.operator;

import org.jspecify.annotations.NullMarked;
