package dev.tailrace.preflight;

import static java.util.stream.Collectors.joining;

import dev.tailrace.connector.owner.Claimant;
import dev.tailrace.connector.owner.Claims;
import dev.tailrace.connector.owner.Owner;
import dev.tailrace.descriptor.Tables;

/** Puts a plan's outputs, and the pipeline that it is, to the rules of {@link Claims}. */
public final class Ownership {
    private Ownership() {}

    /** Asks the captured table's server what it is. */
    public static Owner ownerOf(String name, Tables tables) {
        return tables.sources().stream()
                .flatMap(table -> table.descriptor().owner(name, table).stream())
                .findFirst()
                .orElseGet(() -> new Owner(
                        name,
                        tables.sources().stream()
                                .map(table -> table.identity().stream()
                                        .filter(part -> !part.isEmpty())
                                        .collect(joining(":")))
                                .distinct()
                                .sorted()
                                .toList(),
                        null));
    }

    /** Changes nothing. */
    public static Claims claimsOf(Claimant claimant, Tables tables) {
        return Claims.of(
                claimant,
                tables.sinks().stream()
                        .flatMap(table -> table.descriptor().outputs(table).stream())
                        .toList());
    }
}
