package dev.tailrace.settings;

import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Problem;
import io.smallrye.config.DotEnvConfigSourceProvider;
import io.smallrye.config.EnvConfigSource;
import io.smallrye.config.SmallRyeConfigBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.eclipse.microprofile.config.spi.ConfigSource;

/**
 * The named values that the process was started with, from Quarkus's configuration sources: system properties, the
 * environment, {@code .env} and {@code config/application.properties}. Values are taken as they are, with no
 * expression expansion, because passwords contain {@code $}.
 */
public final class Environment {
    private static final String FILE_SUFFIX = "_FILE";

    private final Map<String, String> values;

    /** Takes values in order of precedence. A name under {@code tailrace.} counts as its environment form. */
    public Environment(Map<String, String> values) {
        this.values = new LinkedHashMap<>(values);
    }

    public static Environment ofProcess() {
        Map<String, String> values = new LinkedHashMap<>();
        Iterable<ConfigSource> sources = new SmallRyeConfigBuilder()
                .addDefaultSources()
                .withSources(new DotEnvConfigSourceProvider())
                .build()
                .getConfigSources();
        for (ConfigSource source : sources) {
            boolean environmentLike = source instanceof EnvConfigSource;
            source.getProperties().forEach((name, value) -> {
                // An environment source lists each variable a second time, in a dotted form that loses detail.
                if (!(environmentLike && name.contains("."))) {
                    values.putIfAbsent(name, value);
                }
            });
        }
        return new Environment(values);
    }

    static String environmentForm(String name) {
        return name.toUpperCase(Locale.ROOT).replaceAll("[^A-Z0-9]", "_");
    }

    /** The value of {@code name}, or else the content of the file that {@code name_FILE} names. */
    public Optional<String> lookUp(String name) {
        return plain(name)
                .or(() -> plain(name + FILE_SUFFIX)
                        .filter(path -> !path.isEmpty())
                        .map(path -> read(name, path)));
    }

    Optional<String> plain(String name) {
        return values.entrySet().stream()
                .filter(entry -> entry.getKey().equals(name)
                        || (isOurs(entry.getKey())
                                && environmentForm(entry.getKey()).equals(name)))
                .filter(entry -> !isServiceLink(entry.getKey(), entry.getValue()))
                .map(Map.Entry::getValue)
                .findFirst();
    }

    /** The names, as they were written, that claim to be settings of this product. */
    List<String> settingNames() {
        return values.entrySet().stream()
                .filter(entry -> isOurs(entry.getKey()) && !isServiceLink(entry.getKey(), entry.getValue()))
                .map(Map.Entry::getKey)
                .toList();
    }

    private static boolean isOurs(String name) {
        return name.startsWith(Setting.PREFIX) || name.startsWith("tailrace.");
    }

    /** Kubernetes gives a pod these for every service whose name starts with {@code tailrace}. */
    private static boolean isServiceLink(String name, String value) {
        return name.matches("TAILRACE_(.+_)?(SERVICE_(HOST|PORT(_.+)?)|PORT_\\d+_(TCP|UDP|SCTP)(_(PROTO|PORT|ADDR))?)")
                || (name.matches("TAILRACE_(.+_)?PORT") && value.matches("(tcp|udp|sctp)://.*"));
    }

    private static String read(String name, String path) {
        try {
            // Editors and `echo` end a file with a line break that is not part of the secret.
            return Files.readString(Path.of(path)).replaceFirst("^\uFEFF", "").replaceFirst("\\R+\\z", "");
        } catch (IOException e) {
            throw new Problem(
                            ErrorCode.SETTING_INVALID,
                            "%s%s names %s, which cannot be read (%s)"
                                    .formatted(
                                            name,
                                            FILE_SUFFIX,
                                            path,
                                            e.getClass().getSimpleName()),
                            "point it at a UTF-8 file that this user may read")
                    .toException();
        }
    }
}
