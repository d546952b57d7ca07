package dev.tailrace.settings;

import com.google.common.net.InetAddresses;
import java.net.InetAddress;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The checked settings of one pipeline.
 *
 * @param checkpointDirectory a URI; empty for the state directory
 * @param cluster its REST address, with a port; empty for the embedded one
 * @param table what to stream in table mode; empty when a script runs
 * @param flinkOptions by Flink's key, or by its environment form when it came from the environment
 */
public record Settings(
        String name,
        Path stateDirectory,
        Optional<String> checkpointDirectory,
        Optional<URI> cluster,
        Http http,
        Optional<Table> table,
        Lake lake,
        Outputs outputs,
        List<Path> jars,
        Map<String, String> flinkOptions,
        Map<String, String> kafkaProperties) {

    public record Http(InetAddress host, int port, Optional<String> token) {
        @Override
        public String toString() {
            return "http://" + InetAddresses.toUriString(host) + ":" + port;
        }
    }

    /** The warehouse is the root of the Hive tables that name no location. */
    public record Lake(String warehouse, Optional<String> metastore) {}

    /**
     * The exceptions to one owner for each output.
     *
     * @param shared the names of those that other pipelines write too
     * @param takeOver the claims of other pipelines that this one replaces
     */
    public record Outputs(Set<String> shared, Set<String> takeOver) {}

    /** What table mode streams. The source options are those of {@code mysql-cdc}. */
    public record Table(
            String database,
            String table,
            Map<String, String> sourceOptions,
            String kafkaServers,
            String topic,
            String format) {}
}
