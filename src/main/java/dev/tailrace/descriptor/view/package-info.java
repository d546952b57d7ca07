/** The sinks behind a SELECT. */
@NullMarked
package dev.tailrace.descriptor.view;

import org.jspecify.annotations.NullMarked;
