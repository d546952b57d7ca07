package dev.tailrace.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.BaseEncoding;
import dev.tailrace.pipeline.StateDirectory;
import dev.tailrace.pipeline.TokenFile;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.settings.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The token that calls must carry, if there is one. */
public final class ControlToken {
    private static final Pattern AUTHORIZATION = Pattern.compile("(?i)(?:(Bearer)|Basic) +(.*\\S) *");

    private final byte @Nullable [] token;
    private final @Nullable Path generatedFile;

    private ControlToken(@Nullable String token, @Nullable Path generatedFile) {
        this.token = token == null ? null : token.getBytes(UTF_8);
        this.generatedFile = generatedFile;
    }

    /** A service that other machines can reach is never open: with no token set, it makes one. */
    public static ControlToken of(Settings.Http http, StateDirectory directory) throws IOException {
        if (http.token().isPresent() || http.host().isLoopbackAddress()) {
            return new ControlToken(http.token().orElse(null), null);
        }
        Path file = TokenFile.in(directory);
        String stored = Files.readString(file).strip();
        if (stored.isEmpty()) {
            throw ErrorCode.STATE_DAMAGED.failure(file + " is empty", "delete it, and a new token is made");
        }
        return new ControlToken(stored, file);
    }

    public Optional<Path> generatedFile() {
        return Optional.ofNullable(generatedFile);
    }

    boolean isSet() {
        return token != null;
    }

    boolean admits(@Nullable String authorization) {
        Matcher parts = AUTHORIZATION.matcher(String.valueOf(authorization));
        return token == null
                || (parts.matches()
                        && MessageDigest.isEqual(
                                token,
                                (parts.group(1) == null ? passwordIn(parts.group(2)) : parts.group(2))
                                        .getBytes(UTF_8)));
    }

    private static String passwordIn(String basic) {
        BaseEncoding base64 = BaseEncoding.base64();
        return base64.canDecode(basic) ? new String(base64.decode(basic), UTF_8).replaceFirst("^[^:]*:", "") : "";
    }
}
