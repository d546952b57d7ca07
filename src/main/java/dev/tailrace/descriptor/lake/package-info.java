/** The {@code hive} and {@code hudi} connectors. */
@NullMarked
package dev.tailrace.descriptor.lake;

import org.jspecify.annotations.NullMarked;
