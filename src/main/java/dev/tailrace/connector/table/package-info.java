/** What every source and sink is told by the planner and by the supervisor. */
@NullMarked
package dev.tailrace.connector.table;

import org.jspecify.annotations.NullMarked;
