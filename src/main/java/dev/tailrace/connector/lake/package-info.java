/** What Hive and Hudi tables share: locations, partitions, locks and the metastore. */
@NullMarked
package dev.tailrace.connector.lake;

import org.jspecify.annotations.NullMarked;
