/** From the binlog's events to the committed changes of one table. */
@NullMarked
package dev.tailrace.connector.mysql.binlog;

import org.jspecify.annotations.NullMarked;
