/** The result of a top-level SELECT, kept for the service to show. */
@NullMarked
package dev.tailrace.connector.view;

import org.jspecify.annotations.NullMarked;
