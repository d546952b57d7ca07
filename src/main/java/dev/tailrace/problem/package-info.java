/** What went wrong, in the words that users read. Every other package may use this one. */
@NullMarked
package dev.tailrace.problem;

import org.jspecify.annotations.NullMarked;
