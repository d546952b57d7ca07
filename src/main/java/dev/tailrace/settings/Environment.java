package dev.tailrace.settings;

import com.google.common.base.CharMatcher;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.FileVariables;
import dev.tailrace.problem.Secrets;
import io.smallrye.config.EnvConfigSource;
import io.smallrye.config.SmallRyeConfigBuilder;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import org.eclipse.microprofile.config.spi.ConfigSource;

/**
 * The named values that the process was started with, from Quarkus's configuration sources: system properties, the
 * environment, {@code .env} and {@code config/application.properties}. Values are taken as they are, with no
 * expression expansion, because passwords contain {@code $}.
 */
public final class Environment {

    private final Map<String, String> values;
    private final BinaryOperator<String> shown;

    /** Takes values in order of precedence. A name under {@code tailrace.} counts as its environment form. */
    public Environment(Map<String, String> values) {
        this(new LinkedHashMap<>(values), (name, value) -> value);
    }

    private Environment(Map<String, String> values, BinaryOperator<String> shown) {
        this.values = values;
        this.shown = shown;
    }

    public static Environment ofProcess() {
        Map<String, String> values = new LinkedHashMap<>();
        Iterable<ConfigSource> sources = new SmallRyeConfigBuilder()
                .addDefaultSources()
                .withSources(new EnvConfigSource(DotEnv.read(Path.of(".env")), EnvConfigSource.ORDINAL - 5))
                .build()
                .getConfigSources();
        for (ConfigSource source : sources) {
            boolean environmentLike = source instanceof EnvConfigSource;
            source.getProperties().forEach((name, value) -> {
                // An environment source lists each variable a second time, in a dotted form that loses detail.
                if (!(environmentLike && name.contains("."))) {
                    if (name.contains("\0")) {
                        throw ErrorCode.SETTING_INVALID.failure(source.getName() + " is not UTF-8", "save it as UTF-8");
                    }
                    values.putIfAbsent(CharMatcher.is('\uFEFF').trimLeadingFrom(name), value);
                }
            });
        }
        return new Environment(values);
    }

    static String environmentForm(String name) {
        return name.toUpperCase(Locale.ROOT).replaceAll("[^A-Z0-9]", "_");
    }

    /** The same, with something else in place of every secret's value, made from its name. */
    public Environment withSecretsAs(UnaryOperator<String> standIn) {
        return new Environment(
                values, (name, value) -> Secrets.isSecret(name) && !value.isEmpty() ? standIn.apply(name) : value);
    }

    /** The value of {@code name}, or else the content of the file that {@code name_FILE} names. */
    public Optional<String> lookUp(String name) {
        return FileVariables.lookUp(name, this::plain).map(value -> shown.apply(name, value));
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
}
