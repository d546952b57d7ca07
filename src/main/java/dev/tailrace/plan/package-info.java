/** From a script to the operators of one job, with an identity for each piece of their state. */
@NullMarked
package dev.tailrace.plan;

import org.jspecify.annotations.NullMarked;
