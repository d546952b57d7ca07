package dev.tailrace.acceptance;

import dev.tailrace.testbed.ConfiguredService;
import java.io.IOException;

/** Makes a test's services of one kind, on its servers. */
final class Services<S extends ConfiguredService<S>> {
    interface Kind<S> {
        S create() throws IOException;
    }

    private final RealServers servers;
    private final Kind<S> kind;

    Services(RealServers servers, Kind<S> kind) {
        this.servers = servers;
        this.kind = kind;
    }

    /** Scripts find the test's database in {@code ${DB}}. */
    S service() throws IOException {
        return kind.create().on(servers.mysql, servers.kafka).with("DB", servers.database);
    }

    S tableMode(String table) throws IOException {
        return service().with("TAILRACE_TABLE", servers.topic(table));
    }

    /** Table mode on a topic of one partition, which keeps the order of all changes. */
    S inOrder(String table) throws IOException {
        servers.kafka.create(servers.topic(table), 1);
        return tableMode(table);
    }

    /** A service that runs a script, once it is streaming. */
    S run(String script) throws IOException {
        S service = service().script("job.sql", script);
        service.start();
        return service.await("STREAMING");
    }
}
