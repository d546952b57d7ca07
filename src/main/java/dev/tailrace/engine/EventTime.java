package dev.tailrace.engine;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How far an input's event time has come.
 *
 * @param watermark null until it has one
 * @param waitingFor the partitions that hold it back; none for a captured table
 */
public record EventTime(@Nullable Instant watermark, List<String> waitingFor) {}
