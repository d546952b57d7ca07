/** Hudi tables, written and read with Hudi's Java client. */
@NullMarked
package dev.tailrace.connector.hudi;

import org.jspecify.annotations.NullMarked;
