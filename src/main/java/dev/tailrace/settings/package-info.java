/** The TAILRACE_* settings, read and checked before anything starts. */
@NullMarked
package dev.tailrace.settings;

import org.jspecify.annotations.NullMarked;
