package dev.tailrace.http;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.net.InetAddresses;
import dev.tailrace.checkpoint.StatePaths;
import dev.tailrace.pipeline.StateDirectory;
import dev.tailrace.settings.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class ControlTokenTest {
    @TempDir
    Path root;

    @Test
    void beyondLoopbackItMakesATokenAndKeepsItPrivate() throws IOException {
        String stored = Files.readString(tokenFor("0.0.0.0").generatedFile().orElseThrow())
                .strip();
        ControlToken afterRestart = tokenFor("0.0.0.0");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(
                        afterRestart.generatedFile().orElseThrow())))
                .isEqualTo("rw-------");
        assertThat(stored).hasSize(64);
        assertThat(afterRestart.admits("Bearer " + stored)).isTrue();
        assertThat(afterRestart.admits("Bearer ")).isFalse();
        assertThat(afterRestart.admits(null)).isFalse();
    }

    @Test
    void onLoopbackItNeedsNone() throws IOException {
        assertThat(tokenFor("127.0.0.1").admits(null)).isTrue();
    }

    private ControlToken tokenFor(String host) throws IOException {
        try (StateDirectory directory = StateDirectory.open(new StatePaths(root))) {
            return ControlToken.of(new Settings.Http(InetAddresses.forString(host), 8080, Optional.empty()), directory);
        }
    }
}
