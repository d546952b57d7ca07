/** Compares a table's rows with the topic that copies it. */
@NullMarked
package dev.tailrace.connector.compare;

import org.jspecify.annotations.NullMarked;
