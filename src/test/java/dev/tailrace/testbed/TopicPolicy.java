package dev.tailrace.testbed;

import java.util.Map;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.server.policy.CreateTopicPolicy;

/** Runs in a broker. A topic whose name ends in {@code .no-x} may not have the setting x. */
public final class TopicPolicy implements CreateTopicPolicy {
    @Override
    public void validate(RequestMetadata topic) {
        for (String setting : topic.configs().keySet()) {
            if (topic.topic().endsWith(".no-" + setting)) {
                throw new PolicyViolationException(setting + " is not allowed here");
            }
        }
    }

    @Override
    public void configure(Map<String, ?> unused) {}

    @Override
    public void close() {}
}
