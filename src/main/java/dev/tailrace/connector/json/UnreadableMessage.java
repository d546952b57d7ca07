package dev.tailrace.connector.json;

import java.io.IOException;

/** Says what is wrong with a message, and quotes nothing of it. */
public final class UnreadableMessage extends IOException {
    private static final long serialVersionUID = 1L;

    public UnreadableMessage(String reason) {
        super(reason);
    }
}
