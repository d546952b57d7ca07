/** Saved state on disk: where it lies, whether it is whole, and what may be deleted. */
@NullMarked
package dev.tailrace.checkpoint;

import org.jspecify.annotations.NullMarked;
