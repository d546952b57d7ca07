/** Changes that are written to their target only once a checkpoint holds them. */
@NullMarked
package dev.tailrace.connector.commit;

import org.jspecify.annotations.NullMarked;
