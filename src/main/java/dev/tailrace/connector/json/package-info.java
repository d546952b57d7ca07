/** The JSON message formats, written straight to bytes. */
@NullMarked
package dev.tailrace.connector.json;

import org.jspecify.annotations.NullMarked;
