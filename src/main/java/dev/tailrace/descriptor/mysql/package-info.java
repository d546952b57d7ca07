/** The {@code mysql-cdc} connector. */
@NullMarked
package dev.tailrace.descriptor.mysql;

import org.jspecify.annotations.NullMarked;
