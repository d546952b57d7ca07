/** Files and secrets, as code inside the job reaches them. */
@NullMarked
package dev.tailrace.connector.io;

import org.jspecify.annotations.NullMarked;
