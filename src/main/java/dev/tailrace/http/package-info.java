/** The HTTP interface: control, access and health. */
@NullMarked
package dev.tailrace.http;

import org.jspecify.annotations.NullMarked;
