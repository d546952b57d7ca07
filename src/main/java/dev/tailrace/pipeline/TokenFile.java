package dev.tailrace.pipeline;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tailrace.checkpoint.StatePaths;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.HexFormat;

/** The file with the token that a service makes for itself. */
public final class TokenFile {
    private static final int TOKEN_BYTES = 32;

    private TokenFile() {}

    /** Written at the first call. */
    public static Path in(StateDirectory directory) {
        Path file = directory.paths().root().resolve("control-token");
        if (!Files.exists(file)) {
            byte[] token = new byte[TOKEN_BYTES];
            new SecureRandom().nextBytes(token);
            try {
                StatePaths.replace(file, (HexFormat.of().formatHex(token) + "\n").getBytes(UTF_8));
            } catch (IOException e) {
                throw directory.paths().rootUnusable(e);
            }
        }
        return file;
    }
}
