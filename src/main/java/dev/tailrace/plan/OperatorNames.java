package dev.tailrace.plan;

/** What the names of the job's ends start with, by which their metrics are found. */
public final class OperatorNames {
    public static final String SINK = "Sink table ";
    public static final String TOPIC = "Topic ";

    private OperatorNames() {}
}
