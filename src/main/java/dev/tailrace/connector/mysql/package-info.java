/** The mysql-cdc source. */
@NullMarked
package dev.tailrace.connector.mysql;

import org.jspecify.annotations.NullMarked;
