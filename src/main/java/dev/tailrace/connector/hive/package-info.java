/** Hive tables: Parquet files in partition directories, and their entry in a metastore. */
@NullMarked
package dev.tailrace.connector.hive;

import org.jspecify.annotations.NullMarked;
