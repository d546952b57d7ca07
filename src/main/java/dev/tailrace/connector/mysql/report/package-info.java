/** What the MySQL source tells the service. */
@NullMarked
package dev.tailrace.connector.mysql.report;

import org.jspecify.annotations.NullMarked;
