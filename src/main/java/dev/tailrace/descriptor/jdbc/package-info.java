/** The {@code jdbc} connector. */
@NullMarked
package dev.tailrace.descriptor.jdbc;

import org.jspecify.annotations.NullMarked;
