package dev.tailrace.problem;

/** Fixes that many problems share. */
public final class Fixes {
    public static final String REPAIR = "call POST /pipeline/repair, which publishes what differs and carries on";
    public static final String START_AGAIN = "start again as docs/operations.md describes under \"Starting again\"";
    public static final String STACK_TRACE = "for the stack trace set QUARKUS_LOG_CATEGORY__DEV_TAILRACE__LEVEL=DEBUG";

    private Fixes() {}
}
