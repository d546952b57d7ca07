/** Event time: the watermark of a captured table, and rows that come too late. */
@NullMarked
package dev.tailrace.connector.time;

import org.jspecify.annotations.NullMarked;
