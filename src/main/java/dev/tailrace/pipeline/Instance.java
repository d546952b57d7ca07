package dev.tailrace.pipeline;

import dev.tailrace.connector.owner.Claimant;
import dev.tailrace.connector.owner.Claims;
import dev.tailrace.connector.owner.Holder;
import dev.tailrace.preflight.Ownership;
import dev.tailrace.settings.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;

/** This process, as the outputs know it. */
final class Instance {
    private static final Path HOST_NAME = Path.of("/proc/sys/kernel/hostname");

    private final Definition definition;
    private final String state;
    private final String process = UUID.randomUUID().toString();

    /** The state is the id of the state directory. */
    Instance(Definition definition, String state) {
        this.definition = definition;
        this.state = state;
    }

    /** Asks the source what it is, which a failover changes. */
    Holder holder() {
        return new Holder(
                Ownership.ownerOf(
                        definition.settings().name(), definition.plan().tables()),
                state,
                machine() + definition.paths().root(),
                process);
    }

    /** Changes nothing. */
    Claims claims(Holder holder, boolean hasState) {
        Settings.Outputs outputs = definition.settings().outputs();
        return Ownership.claimsOf(
                new Claimant(holder, hasState, outputs.shared(), outputs.takeOver()),
                definition.plan().tables());
    }

    /** The JDK would ask DNS, which can take seconds. */
    private static String machine() {
        try {
            return Files.readString(HOST_NAME).strip() + ":";
        } catch (IOException notLinux) {
            return "";
        }
    }
}
