/** A change of a row: its kind, its key, and where in MySQL it comes from. */
@NullMarked
package dev.tailrace.connector.change;

import org.jspecify.annotations.NullMarked;
