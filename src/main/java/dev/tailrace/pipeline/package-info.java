/** The pipeline's lifecycle: what is wanted, what is observed, and the supervisor between the two. */
@NullMarked
package dev.tailrace.pipeline;

import org.jspecify.annotations.NullMarked;
