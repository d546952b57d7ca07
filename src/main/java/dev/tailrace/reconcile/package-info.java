/** Verify and repair, as people ask for them. */
@NullMarked
package dev.tailrace.reconcile;

import org.jspecify.annotations.NullMarked;
