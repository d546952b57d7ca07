package dev.tailrace.connector.owner;

import java.util.Set;

/**
 * An instance that is about to start, and what it may do to others.
 *
 * @param hasState whether it goes on from a checkpoint, and so has written its outputs before
 * @param shared the names of the outputs that others may write too
 * @param takeOver the ids of the claims that it replaces
 */
public record Claimant(Holder holder, boolean hasState, Set<String> shared, Set<String> takeOver) {}
