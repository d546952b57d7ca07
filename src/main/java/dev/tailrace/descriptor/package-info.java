/** All that the service knows of each connector: defaults, identity, checks and jars. */
@NullMarked
package dev.tailrace.descriptor;

import org.jspecify.annotations.NullMarked;
