/** Jobs on a mini-cluster inside this process. */
@NullMarked
package dev.tailrace.engine.embedded;

import org.jspecify.annotations.NullMarked;
