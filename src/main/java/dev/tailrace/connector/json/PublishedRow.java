package dev.tailrace.connector.json;

/** A row that is JSON already. A {@link MessageWriter} takes it in place of the old side of a change. */
public record PublishedRow(String json) {}
