package dev.tailrace.plan;

import dev.tailrace.script.Sql;
import org.apache.calcite.rel.RelNode;

/** An insert of a streaming job, already bound to the tables as they were defined where it stands. */
record Insert(Sql sql, String sink, RelNode tree) {}
