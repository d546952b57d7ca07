package dev.tailrace.acceptance;

import dev.tailrace.testbed.Service;
import dev.tailrace.testbed.ServiceProcess;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** A directory for a test's tables. It is its services' warehouse, and their scripts find it in {@code ${LAKE}}. */
final class Lake {
    private final RealServers servers;
    private final Path directory;

    Lake(RealServers servers) throws IOException {
        this.servers = servers;
        this.directory = servers.scratch.directory("ware house");
    }

    Path resolve(String path) {
        return directory.resolve(path);
    }

    /** The space in the directory's name must make no difference. */
    Service service() throws IOException {
        return servers.service().with("LAKE", directory.toString()).with("TAILRACE_WAREHOUSE", directory.toString());
    }

    /** Nor must the ASCII locale. */
    ServiceProcess process() throws IOException {
        return servers.processes()
                .service()
                .with("LAKE", directory.toString())
                .with("TAILRACE_WAREHOUSE", directory.toString())
                .with("LC_ALL", "C");
    }

    List<String> sql(String script) throws IOException {
        return service().script("batch.sql", script).sql();
    }
}
