/** Checks of the servers against a plan, each giving problems with a fix. */
@NullMarked
package dev.tailrace.preflight;

import org.jspecify.annotations.NullMarked;
