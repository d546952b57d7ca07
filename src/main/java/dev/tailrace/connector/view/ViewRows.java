package dev.tailrace.connector.view;

import java.util.List;

/**
 * A view at a checkpoint. It reaches the service as the value of a metric.
 *
 * @param rows each a JSON object
 * @param overflowed whether it grew past the limit, and is no longer kept
 * @param ended whether its input has
 */
public record ViewRows(List<String> rows, boolean overflowed, boolean ended) {
    public static final String METRIC_GROUP = "view";
    public static final int MOST_ROWS = 100_000;
    public static final int MOST_MEBIBYTES = 16;
}
