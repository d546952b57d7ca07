package dev.tailrace;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.settings.Setting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Keeps the manual's references in step with the code. */
final class ManualTest {
    @Test
    void namesEveryErrorCodeUnderItsKind() throws IOException {
        List<String> parts = Splitter.on("## Need a person").splitToList(page("errors"));
        for (ErrorCode code : ErrorCode.values()) {
            assertThat(parts.get(code.isPassing() ? 0 : 1)).contains("`" + code + "`");
        }
    }

    @Test
    void namesEverySetting() throws IOException {
        for (Setting setting : Setting.values()) {
            String name = setting.variable().replaceFirst("_FILE$", "");
            assertThat(page("settings"))
                    .containsAnyOf("`" + name + "`", "`" + name.replace("TAILRACE_MYSQL", "") + "`");
        }
    }

    private static String page(String name) throws IOException {
        return Files.readString(Path.of("docs", name + ".md"));
    }
}
