package dev.tailrace.engine;

import dev.tailrace.connector.kafka.RejectedRecords;
import dev.tailrace.connector.kafka.TopicGaps;
import dev.tailrace.connector.mysql.report.CaptureReport;
import dev.tailrace.connector.mysql.report.CaptureReporter;
import dev.tailrace.connector.operator.OperationOperator;
import dev.tailrace.connector.time.CaptureWatermarks;
import dev.tailrace.connector.view.ViewRows;
import dev.tailrace.plan.OperatorNames;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Which of the service's figures a Flink metric counts towards. */
public record Series(Kind kind, String label) {
    private static final Pattern SINK_OPERATOR =
            Pattern.compile("(?:Sink: )?" + OperatorNames.SINK + "(.*?)(?:: Writer)?");
    private static final Pattern TOPIC_OPERATOR = Pattern.compile("Source: " + OperatorNames.TOPIC + "(.*)");

    public enum Kind {
        SOURCE_ROWS,
        TOPIC_ROWS,
        SINK_ROWS,
        REJECTED,
        VIEW,
        KAFKA_LAG,
        READ_SINCE,
        WATERMARK,
        PARTITION_WATERMARK,
        EXPIRED,
        CAPTURE_REPORT,
        CHECKPOINT_COUNT,
        CHECKPOINT_ID,
        TASK_MANAGER
    }

    /** For an operator's metric, given the two innermost of its groups. */
    public static Optional<Series> of(String operator, String outerGroup, String group, String name) {
        return switch (group) {
            case CaptureWatermarks.METRIC_GROUP ->
                Optional.of(new Series(Kind.WATERMARK, RejectedRecords.topicOfMetric(name)));
            case "watermark" ->
                labelled(Kind.PARTITION_WATERMARK, TOPIC_OPERATOR, operator)
                        .filter(series -> name.equals("currentWatermark"))
                        .map(series -> new Series(series.kind(), series.label() + " " + outerGroup));
            case RejectedRecords.METRIC_GROUP ->
                Optional.of(new Series(Kind.REJECTED, RejectedRecords.topicOfMetric(name)));
            case TopicGaps.METRIC_GROUP ->
                Optional.of(new Series(Kind.READ_SINCE, RejectedRecords.topicOfMetric(name)));
            case ViewRows.METRIC_GROUP -> Optional.of(new Series(Kind.VIEW, name));
            case CaptureReporter.GROUP ->
                name.startsWith(CaptureReporter.ROWS)
                        ? Optional.of(new Series(Kind.SOURCE_ROWS, name.substring(CaptureReporter.ROWS.length())))
                        : Optional.of(new Series(Kind.CAPTURE_REPORT, ""))
                                .filter(report -> name.equals(CaptureReport.GAUGE));
            default ->
                switch (name) {
                    case "numRecordsIn" ->
                        operator.endsWith(": Committer")
                                ? Optional.empty()
                                : labelled(Kind.SINK_ROWS, SINK_OPERATOR, operator);
                    case "numRecordsOut" -> labelled(Kind.TOPIC_ROWS, TOPIC_OPERATOR, operator);
                    case "currentOutputWatermark" -> labelled(Kind.WATERMARK, TOPIC_OPERATOR, operator);
                    case OperationOperator.EXPIRED_METRIC -> Optional.of(new Series(Kind.EXPIRED, ""));
                    case "pendingRecords" -> labelled(Kind.KAFKA_LAG, TOPIC_OPERATOR, operator);
                    default -> Optional.empty();
                };
        };
    }

    /** Whether it runs on from job to job. */
    boolean isCount() {
        return kind == Kind.SOURCE_ROWS
                || kind == Kind.TOPIC_ROWS
                || kind == Kind.SINK_ROWS
                || kind == Kind.REJECTED
                || kind == Kind.EXPIRED;
    }

    private static Optional<Series> labelled(Kind kind, Pattern operatorName, String operator) {
        Matcher matcher = operatorName.matcher(operator);
        return matcher.matches() ? Optional.of(new Series(kind, matcher.group(1))) : Optional.empty();
    }
}
