/** Whose an output is: the rules for all stores, and the fence that a sink checks before it commits. */
@NullMarked
package dev.tailrace.connector.owner;

import org.jspecify.annotations.NullMarked;
