package dev.tailrace.engine.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Multimap;
import dev.tailrace.engine.Samples;
import dev.tailrace.engine.Series;
import java.net.URLEncoder;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.api.common.JobID;
import org.apache.flink.runtime.jobgraph.JobVertexID;
import org.apache.flink.runtime.rest.messages.EmptyRequestBody;
import org.apache.flink.runtime.rest.messages.JobIDPathParameter;
import org.apache.flink.runtime.rest.messages.JobVertexIdPathParameter;
import org.apache.flink.runtime.rest.messages.MessageParameters;
import org.apache.flink.runtime.rest.messages.job.JobDetailsInfo;
import org.apache.flink.runtime.rest.messages.job.metrics.AbstractMetricsHeaders;
import org.apache.flink.runtime.rest.messages.job.metrics.JobManagerOperatorMetricsHeaders;
import org.apache.flink.runtime.rest.messages.job.metrics.JobVertexMetricsHeaders;
import org.apache.flink.runtime.rest.messages.job.metrics.Metric;
import org.apache.flink.runtime.rest.messages.job.metrics.MetricsFilterParameter;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.graph.StreamNode;

/** Reads a job's metrics from a cluster's REST API, which fetches them from the workers every ten seconds by default. */
final class ClusterMetrics {
    /** The cluster takes no longer request line than 4 KiB. */
    private static final int NAMES_PER_REQUEST = 12;
    /** Where Flink cuts an operator's name in a metric's. */
    private static final int LONGEST_OPERATOR_NAME = 80;

    private final SessionCluster cluster;
    private final JobID job;
    private final Map<String, String> operatorsByMetricName = new HashMap<>();
    private List<JobVertexID> vertices = List.of();

    ClusterMetrics(SessionCluster cluster, JobID job, StreamGraph graph) {
        this.cluster = cluster;
        this.job = job;
        for (StreamNode node : graph.getStreamNodes()) {
            String name = StringUtils.left(node.getOperatorName(), LONGEST_OPERATOR_NAME);
            operatorsByMetricName.put(name.replaceAll("[ .:,]", "_"), name);
        }
    }

    Samples fetch() {
        if (vertices.isEmpty()) {
            vertices = cluster.ask(client -> client.getJobDetails(job)).getJobVertexInfos().stream()
                    .map(JobDetailsInfo.JobVertexDetailsInfo::getJobVertexID)
                    .toList();
        }
        ListMultimap<Series, Object> values = ArrayListMultimap.create();
        for (JobVertexID vertex : vertices) {

            fetch(JobVertexMetricsHeaders.getInstance(), vertex, values);
            fetch(JobManagerOperatorMetricsHeaders.getInstance(), vertex, values);
        }
        return new Samples(values);
    }

    private void fetch(AbstractMetricsHeaders<?> call, JobVertexID vertex, Multimap<Series, Object> values) {
        List<String> wanted = get(call, vertex, List.of()).stream()
                .map(Metric::getId)
                .filter(id -> seriesOf(id).isPresent())
                .toList();
        for (List<String> some : Lists.partition(wanted, NAMES_PER_REQUEST)) {
            for (Metric metric : get(call, vertex, some)) {
                values.put(seriesOf(metric.getId()).orElseThrow(), metric.getValue());
            }
        }
    }

    /** With no ids, the answer lists the ids that there are. */
    private <P extends MessageParameters> Collection<Metric> get(
            AbstractMetricsHeaders<P> call, JobVertexID vertex, List<String> ids) {
        P parameters = call.getUnresolvedMessageParameters();
        Iterables.filter(parameters.getPathParameters(), JobIDPathParameter.class)
                .forEach(path -> path.resolve(job));
        Iterables.filter(parameters.getPathParameters(), JobVertexIdPathParameter.class)
                .forEach(path -> path.resolve(vertex));
        if (!ids.isEmpty()) {
            Iterables.filter(parameters.getQueryParameters(), MetricsFilterParameter.class)
                    .forEach(filter -> filter.resolve(Lists.transform(ids, id -> URLEncoder.encode(id, UTF_8))));
        }
        return cluster.ask(client -> client.sendRequest(call, parameters, EmptyRequestBody.getInstance()))
                .getMetrics();
    }

    /** An id is the task's number, the operator, any groups, and the name. */
    private Optional<Series> seriesOf(String id) {
        List<String> parts = Splitter.on('.').splitToList(id);
        int last = parts.size() - 1;
        return last < 2
                ? Optional.empty()
                : Series.of(
                        operatorsByMetricName.getOrDefault(parts.get(1), ""),
                        parts.get(last - 2),
                        parts.get(last - 1),
                        parts.get(last));
    }
}
