package dev.tailrace.engine;

import dev.tailrace.connector.SourceMetrics;
import dev.tailrace.connector.kafka.RejectedRecords;
import dev.tailrace.connector.view.ViewRows;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Which of the service's figures a Flink metric counts towards. */
record Series(Kind kind, String label) {
    private static final Pattern SINK_OPERATOR =
            Pattern.compile("(?:Sink: )?" + OperatorLabels.SINK + "(.*?)(?:: Writer)?");
    private static final Pattern TOPIC_OPERATOR = Pattern.compile("Source: " + OperatorLabels.TOPIC + "(.*)");

    static final Series REPAIRED = new Series(Kind.CAPTURE, SourceMetrics.REPAIRED);

    enum Kind {
        SOURCE_ROWS,
        TOPIC_ROWS,
        SINK_ROWS,
        REJECTED,
        VIEW,
        KAFKA_LAG,
        CAPTURE,
        CHECKPOINT_COUNT,
        CHECKPOINT_ID,
        TASK_MANAGER
    }

    /** For an operator's metric, given the innermost of its groups. */
    static Optional<Series> of(String operator, String group, String name) {
        return switch (group) {
            case RejectedRecords.METRIC_GROUP ->
                Optional.of(new Series(Kind.REJECTED, RejectedRecords.topicOfMetric(name)));
            case ViewRows.METRIC_GROUP -> Optional.of(new Series(Kind.VIEW, name));
            case SourceMetrics.GROUP ->
                Optional.of(
                        name.startsWith(SourceMetrics.ROWS)
                                ? new Series(Kind.SOURCE_ROWS, name.substring(SourceMetrics.ROWS.length()))
                                : new Series(Kind.CAPTURE, name));
            default ->
                switch (name) {
                    case "numRecordsIn" ->
                        operator.endsWith(": Committer")
                                ? Optional.empty()
                                : labelled(Kind.SINK_ROWS, SINK_OPERATOR, operator);
                    case "numRecordsOut" -> labelled(Kind.TOPIC_ROWS, TOPIC_OPERATOR, operator);
                    case "pendingRecords" -> labelled(Kind.KAFKA_LAG, TOPIC_OPERATOR, operator);
                    default -> Optional.empty();
                };
        };
    }

    /** Whether it runs on from job to job. */
    boolean isCount() {
        return kind == Kind.SOURCE_ROWS || kind == Kind.TOPIC_ROWS || kind == Kind.SINK_ROWS || kind == Kind.REJECTED;
    }

    private static Optional<Series> labelled(Kind kind, Pattern operatorName, String operator) {
        Matcher matcher = operatorName.matcher(operator);
        return matcher.matches() ? Optional.of(new Series(kind, matcher.group(1))) : Optional.empty();
    }
}
