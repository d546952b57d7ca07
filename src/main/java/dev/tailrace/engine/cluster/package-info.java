/** Jobs on a Flink session cluster. */
@NullMarked
package dev.tailrace.engine.cluster;

import org.jspecify.annotations.NullMarked;
