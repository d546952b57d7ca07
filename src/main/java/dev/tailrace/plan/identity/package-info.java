/** What a query means, and what each piece of its state is for. */
@NullMarked
package dev.tailrace.plan.identity;

import org.jspecify.annotations.NullMarked;
