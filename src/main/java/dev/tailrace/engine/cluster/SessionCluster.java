package dev.tailrace.engine.cluster;

import static java.util.Objects.requireNonNull;

import com.google.common.net.HostAndPort;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.tailrace.plan.Plan;
import dev.tailrace.problem.Causes;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Problem;
import dev.tailrace.problem.ProblemException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.apache.flink.client.program.rest.RestClusterClient;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.HighAvailabilityOptions;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.SecurityOptions;
import org.apache.flink.runtime.util.EnvironmentInformation;

/** A Flink session cluster, as its REST API shows it. */
public final class SessionCluster implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(15);

    private final URI address;
    private final RestClusterClient<String> client;

    /** The options may hold Flink's settings for TLS. */
    SessionCluster(URI address, Configuration options) {
        this.address = address;
        // URI itself takes no underscore in a host name, and Compose makes such names.
        HostAndPort server = HostAndPort.fromString(address.getAuthority());
        Configuration rest = new Configuration(options)
                .set(RestOptions.ADDRESS, server.getHost())
                .set(RestOptions.PORT, server.getPort())
                .set(RestOptions.PATH, address.getPath())
                .set(JobManagerOptions.ADDRESS, server.getHost())
                .set(JobManagerOptions.PORT, server.getPort())
                .set(SecurityOptions.SSL_REST_ENABLED, address.getScheme().equals("https"))
                .set(HighAvailabilityOptions.HA_MODE, "NONE")
                // Trying again is the supervisor's job.
                .set(RestOptions.RETRY_MAX_ATTEMPTS, 0);
        try {
            this.client = new RestClusterClient<>(rest, address.toString());
        } catch (Exception e) {
            throw ErrorCode.SETTING_INVALID.failure(
                    "no client for %s can be made: %s".formatted(address, Causes.rootMessage(e)),
                    "correct the Flink options that start with security.ssl");
        }
    }

    /** What stands in the way of running there. Changes nothing. */
    public static List<Problem> check(URI address, Plan plan) {
        try (SessionCluster cluster = new SessionCluster(address, plan.options())) {
            cluster.checkVersion();
            return List.of();
        } catch (ProblemException e) {
            return e.problems();
        }
    }

    URI address() {
        return address;
    }

    RestClusterClient<String> client() {
        return client;
    }

    void checkVersion() {
        String needed = EnvironmentInformation.getVersion().replaceFirst("\\.\\d+$", "");
        String found = ask(RestClusterClient::getClusterOverview).getVersion();
        if (!found.startsWith(needed + ".")) {
            throw ErrorCode.CLUSTER_UNSUITABLE.failure(
                    "the cluster at %s runs Flink %s".formatted(address, found), "use one that runs Flink " + needed);
        }
    }

    <T> T ask(Function<RestClusterClient<String>, CompletableFuture<T>> request) {
        try {
            return requireNonNull(Uninterruptibles.getUninterruptibly(request.apply(client), PATIENCE));
        } catch (ExecutionException | TimeoutException e) {
            throw unreachable(e);
        }
    }

    ProblemException unreachable(Throwable cause) {
        return ErrorCode.CLUSTER_UNREACHABLE.failure(
                "no Flink cluster answers at %s: %s".formatted(address, Causes.rootMessage(cause)),
                "check TAILRACE_FLINK_CLUSTER and the job manager; a job there may still be running");
    }

    @Override
    public void close() {
        client.close();
    }
}
