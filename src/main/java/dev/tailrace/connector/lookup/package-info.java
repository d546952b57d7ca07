/** Lookups in MySQL tables, by the rules for values that a capture has. */
@NullMarked
package dev.tailrace.connector.lookup;

import org.jspecify.annotations.NullMarked;
