/** Connections to MySQL, and small questions to it. */
@NullMarked
package dev.tailrace.connector.mysql.server;

import org.jspecify.annotations.NullMarked;
