package dev.tailrace.engine.embedded;

import dev.tailrace.problem.ErrorCode;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.metrics.reporter.MetricReporter;
import org.apache.flink.runtime.dispatcher.DispatcherGateway;
import org.apache.flink.runtime.dispatcher.DispatcherRestEndpoint;
import org.apache.flink.runtime.dispatcher.SessionDispatcherFactory;
import org.apache.flink.runtime.dispatcher.runner.DefaultDispatcherRunnerFactory;
import org.apache.flink.runtime.entrypoint.component.DefaultDispatcherResourceManagerComponentFactory;
import org.apache.flink.runtime.entrypoint.component.DispatcherResourceManagerComponentFactory;
import org.apache.flink.runtime.metrics.MetricRegistryConfiguration;
import org.apache.flink.runtime.metrics.MetricRegistryImpl;
import org.apache.flink.runtime.metrics.ReporterSetup;
import org.apache.flink.runtime.metrics.ReporterSetupBuilder;
import org.apache.flink.runtime.metrics.filter.DefaultReporterFilters;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.runtime.resourcemanager.StandaloneResourceManagerFactory;
import org.apache.flink.runtime.rest.RestEndpointFactory;
import org.apache.flink.runtime.rest.handler.RestHandlerConfiguration;
import org.apache.flink.runtime.rest.handler.RestHandlerSpecification;
import org.apache.flink.runtime.rpc.RpcSystem;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelInboundHandler;
import org.apache.flink.util.Reference;
import org.jspecify.annotations.Nullable;

/** A mini-cluster that only this process can drive. */
final class LoopbackCluster extends MiniCluster {
    private static final String LOOPBACK = "127.0.0.1";
    /** Slots cost nothing, since RocksDB's memory is shared by all of them. This bounds a job's parallelism. */
    static final int SLOTS = 64;

    private static @Nullable RpcSystem rpcSystem;

    private final MetricReporter reporter;

    LoopbackCluster(Configuration jobOptions, Path work, MetricReporter reporter) {
        this(configure(jobOptions, work), reporter);
    }

    private LoopbackCluster(Configuration options, MetricReporter reporter) {
        super(
                new MiniClusterConfiguration.Builder()
                        .setConfiguration(options)
                        // A batch job's tasks take turns, and each needs all the memory for sorting.
                        .setNumSlotsPerTaskManager(
                                options.get(ExecutionOptions.RUNTIME_MODE) == RuntimeExecutionMode.BATCH ? 1 : SLOTS)
                        .setCommonBindAddress(LOOPBACK)
                        .build(),
                () -> Reference.borrowed(rpcSystem(options)));
        this.reporter = reporter;
    }

    /** Flink would load and compile Pekko again for every cluster of a process. */
    private static synchronized RpcSystem rpcSystem(Configuration options) {
        if (rpcSystem == null) {
            rpcSystem = RpcSystem.load(options);
        }
        return rpcSystem;
    }

    @Override
    public void start() throws Exception {
        try {
            // Flink looks it up, although it is told to use loopback only.
            InetAddress unused = InetAddress.getLocalHost();
        } catch (UnknownHostException e) {
            throw ErrorCode.SETTING_INVALID.failure(
                    "this machine's own name does not resolve: " + e.getMessage(),
                    "add it to /etc/hosts, with the address " + LOOPBACK);
        }
        super.start();
    }

    private static Configuration configure(Configuration jobOptions, Path work) {
        Configuration options = new Configuration(jobOptions);
        options.removeConfig(StateRecoveryOptions.SAVEPOINT_PATH);
        for (String address : List.of(
                "rest.address",
                "rest.bind-address",
                "jobmanager.rpc.address",
                "jobmanager.bind-host",
                "taskmanager.host",
                "taskmanager.bind-host")) {
            options.setString(address, LOOPBACK);
        }
        options.setString("rest.bind-port", "0");
        options.setString("io.tmp.dirs", work.toString());
        options.setString("web.tmpdir", work.toString());
        options.setString("high-availability.type", "NONE");
        // Large tasks would be fetched from the blob server under the machine's public address.
        options.setString("blob.offload.minsize", String.valueOf(Integer.MAX_VALUE));
        // Both ends are in this process. A missed heartbeat only means that the process was stopped for a while.
        options.setString("heartbeat.timeout", "365d");
        options.setString("jobstore.max-capacity", "2");
        // There is one class loader for good, and Hadoop's shutdown hook uses it after the job has ended.
        options.setString("classloader.check-leaked-classloader", "false");
        // These would load Hadoop for every job.
        options.setString("security.delegation.tokens.enabled", "false");
        return options;
    }

    @Override
    protected MetricRegistryImpl createMetricRegistry(Configuration options, long maximumMessageBytes) {
        List<ReporterSetup> reporters = new ArrayList<>(ReporterSetupBuilder.METRIC_SETUP_BUILDER.fromConfiguration(
                options, DefaultReporterFilters::metricsFromConfiguration, null));
        reporters.add(ReporterSetupBuilder.METRIC_SETUP_BUILDER.forReporter("tailrace", reporter));
        return new MetricRegistryImpl(
                MetricRegistryConfiguration.fromConfiguration(options, maximumMessageBytes), reporters);
    }

    /** Flink insists on a REST server, which asks for no token and lets any web page in. Ours has no handlers. */
    @Override
    protected DispatcherResourceManagerComponentFactory createDispatcherResourceManagerComponentFactory() {
        RestEndpointFactory<DispatcherGateway> empty =
                (options, dispatcher, resourceManager, blobs, executor, fetcher, election, fatal) -> {
                    RestHandlerConfiguration handlers = RestHandlerConfiguration.fromConfiguration(options);
                    return new DispatcherRestEndpoint(
                            dispatcher,
                            options,
                            handlers,
                            resourceManager,
                            blobs,
                            executor,
                            fetcher,
                            election,
                            RestEndpointFactory.createExecutionGraphCache(handlers),
                            fatal) {
                        @Override
                        protected List<Tuple2<RestHandlerSpecification, ChannelInboundHandler>> initializeHandlers(
                                CompletableFuture<String> address) {
                            return new ArrayList<>();
                        }
                    };
                };
        return new DefaultDispatcherResourceManagerComponentFactory(
                DefaultDispatcherRunnerFactory.createSessionRunner(SessionDispatcherFactory.INSTANCE),
                StandaloneResourceManagerFactory.getInstance(),
                empty);
    }
}
