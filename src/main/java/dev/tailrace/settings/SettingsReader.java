package dev.tailrace.settings;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableSet;
import com.google.common.io.MoreFiles;
import com.google.common.primitives.Ints;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Problem;
import dev.tailrace.problem.ProblemException;
import dev.tailrace.problem.Secrets;
import dev.tailrace.problem.Suggestions;
import java.net.InetAddress;
import java.net.URI;
import java.net.URLEncoder;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Turns the environment into {@link Settings}, or into every problem with it at once. */
public final class SettingsReader {
    private static final String FLINK_OPTIONS = "TAILRACE_FLINK_OPTIONS_";
    private static final String KAFKA_PROPERTIES = "TAILRACE_KAFKA_PROPERTIES_";
    private static final String MYSQL_OPTIONS = "TAILRACE_MYSQL_OPTIONS_";
    private static final List<String> FORMATS = List.of("debezium-json", "connect-json", "changelog-json", "upsert");
    private static final List<String> STARTUP_MODES =
            List.of("initial", "snapshot", "earliest-offset", "latest-offset", "specific-offset", "timestamp");

    private static final Pattern CLUSTER = Pattern.compile(
            "(?:(?<scheme>https?)://)?(?<host>[\\w.-]+|\\[[\\p{XDigit}:]+])(?::(?<port>\\d{1,5}))?(?<path>(?:/[\\w.~:-]+)*)/?(?:#.*)?");

    private final Environment environment;
    private final Secrets secrets;
    private final List<Problem> problems = new ArrayList<>();

    private SettingsReader(Environment environment, Secrets secrets) {
        this.environment = environment;
        this.secrets = secrets;
    }

    /** With no script, the settings are those of table mode. */
    public static Settings read(Environment environment, Optional<Path> script, Secrets secrets) {
        SettingsReader reader = new SettingsReader(environment, secrets);
        Settings settings = reader.settings(script);
        ProblemException.throwIfAny(reader.problems);
        return settings;
    }

    private Settings settings(Optional<Path> script) {
        refuseUnknownNames();
        Optional<Settings.Table> table = script.isPresent() ? Optional.empty() : Optional.of(table());
        String name = text(Setting.NAME)
                .or(() -> table.map(streamed -> streamed.database() + "." + streamed.table()))
                .orElseGet(() -> MoreFiles.getNameWithoutExtension(script.orElseThrow()));
        Path stateDirectory = text(Setting.STATE_DIR).map(Path::of).orElseGet(() -> Path.of("state", asFileName(name)));
        Map<String, String> kafkaProperties = new TreeMap<>();
        passedThrough(KAFKA_PROPERTIES).forEach((key, value) -> kafkaProperties.put(OptionNames.dotted(key), value));
        return new Settings(
                name,
                stateDirectory.toAbsolutePath().normalize(),
                text(Setting.CHECKPOINT_DIR).map(root -> storage(root) + "/" + asFileName(name)),
                text(Setting.FLINK_CLUSTER).flatMap(this::cluster),
                new Settings.Http(httpHost(), port(Setting.HTTP_PORT, 8080), token()),
                table,
                lake(stateDirectory),
                new Settings.Outputs(names(Setting.SHARED_OUTPUTS), names(Setting.TAKE_OVER)),
                jars(),
                passedThrough(FLINK_OPTIONS),
                kafkaProperties);
    }

    private Settings.Table table() {
        String qualified = required(
                Setting.TABLE, "the table to stream, as database.table, or name a script: tailrace run script.sql");
        List<String> parts =
                Splitter.on('.').limit(2).trimResults(CharMatcher.is('`')).splitToList(qualified);
        if (parts.size() != 2 || parts.contains("")) {
            if (!qualified.isEmpty()) {
                invalid(Setting.TABLE, qualified, "database.table, such as shop.orders");
            }
            parts = List.of("", "");
        }
        Map<String, String> source = new LinkedHashMap<>();
        source.put("hostname", required(Setting.MYSQL_HOST, "the MySQL server's host name"));
        source.put("port", String.valueOf(port(Setting.MYSQL_PORT, 3306)));
        source.put("username", required(Setting.MYSQL_USER, "the MySQL user"));
        source.put("password", secret(Setting.MYSQL_PASSWORD.variable()).orElse(""));
        source.put("scan.startup.mode", oneOf(Setting.STARTUP_MODE, STARTUP_MODES));
        source.putAll(passedThrough(MYSQL_OPTIONS));
        String topic = text(Setting.KAFKA_TOPIC).orElse(parts.get(0) + "." + parts.get(1));
        if (!topic.matches("[a-zA-Z0-9._-]{1,249}")) {
            invalid(Setting.KAFKA_TOPIC, topic, "a topic name made of a-z, A-Z, 0-9, '.', '_' and '-'");
        }
        return new Settings.Table(
                parts.get(0),
                parts.get(1),
                source,
                required(Setting.KAFKA_SERVERS, "Kafka's brokers, as host:port,host:port"),
                topic,
                oneOf(Setting.KAFKA_FORMAT, FORMATS));
    }

    private Settings.Lake lake(Path stateDirectory) {
        Optional<String> metastore = text(Setting.HIVE_METASTORE);
        metastore
                .filter(address -> !address.matches("(,?\\s*thrift://[^\\s,/]+:\\d{1,5}/?)+"))
                .ifPresent(address -> invalid(
                        Setting.HIVE_METASTORE, address, "thrift://host:port, or several with commas between them"));
        return new Settings.Lake(
                text(Setting.WAREHOUSE)
                        .orElse(stateDirectory.resolve("warehouse").toString()),
                metastore);
    }

    private List<Path> jars() {
        List<Path> jars = new ArrayList<>();
        for (String written : names(Setting.JARS)) {
            try {
                jars.addAll(Jars.at(written));
            } catch (IllegalArgumentException e) {
                problems.add(new Problem(
                        ErrorCode.SETTING_INVALID,
                        "%s names '%s', but %s".formatted(Setting.JARS.variable(), written, e.getMessage()),
                        "set it to jars or directories of this machine, with commas between them"));
            }
        }
        return jars;
    }

    private String storage(String root) {
        if (root.startsWith("hdfs://")) {
            return CharMatcher.is('/').trimTrailingFrom(root);
        }
        String local = root.replaceFirst("^file:(//)?(?=/([^/]|$))", "");
        if (local.contains(":/")) {
            invalid(
                    Setting.CHECKPOINT_DIR,
                    root,
                    "a local path or hdfs://host:port/path, because a checkpoint needs atomic renames");
        }
        return "file://" + Path.of(local).toAbsolutePath().normalize();
    }

    private Optional<URI> cluster(String written) {
        Matcher address = CLUSTER.matcher(written);
        if (!address.matches()) {
            invalid(
                    Setting.FLINK_CLUSTER,
                    written.replaceFirst("[^/]*@", "...@"),
                    "the job manager's REST address, such as http://flink:8081");
            return Optional.empty();
        }
        if (text(Setting.CHECKPOINT_DIR).isEmpty()
                && !address.group("host").matches("localhost|127(\\.\\d+){3}|\\[::1]")) {
            required(
                    Setting.CHECKPOINT_DIR,
                    "a directory or hdfs:// path that this service and all of the cluster share");
        }
        String scheme = address.group("scheme");
        // Flink's own port where there is no scheme, as in its command line.
        String usualPort = scheme == null ? "8081" : scheme.equals("https") ? "443" : "80";
        return Optional.of(URI.create("%s://%s:%s%s"
                .formatted(
                        requireNonNullElse(scheme, "http"),
                        address.group("host"),
                        requireNonNullElse(address.group("port"), usualPort),
                        address.group("path"))));
    }

    private void refuseUnknownNames() {
        List<String> known = Stream.of(Setting.values()).map(Setting::variable).toList();
        for (String name : environment.settingNames()) {
            String variable = Environment.environmentForm(name);
            if (!known.contains(variable)
                    && Stream.of(FLINK_OPTIONS, KAFKA_PROPERTIES, MYSQL_OPTIONS).noneMatch(variable::startsWith)) {
                problems.add(new Problem(
                        ErrorCode.SETTING_INVALID,
                        name + " is not a setting",
                        "remove it, or rename it; the nearest setting is "
                                + Suggestions.nearest(variable, known).orElseThrow()));
            }
        }
    }

    /** The values under a prefix, by the rest of their name as it was written. */
    private Map<String, String> passedThrough(String prefix) {
        Map<String, String> values = new TreeMap<>();
        for (String written : environment.settingNames()) {
            if (Environment.environmentForm(written).startsWith(prefix)) {
                String name = Secrets.isSecret(written) ? written.replaceFirst("(?i)[_.-]file$", "") : written;
                secret(Environment.environmentForm(name))
                        .ifPresent(value -> values.put(name.substring(prefix.length()), value));
            }
        }
        return values;
    }

    private InetAddress httpHost() {
        String host = text(Setting.HTTP_HOST).orElse("127.0.0.1");
        try {
            return InetAddress.getByName(host);
        } catch (UnknownHostException e) {
            invalid(Setting.HTTP_HOST, host, "an address of this machine, such as 127.0.0.1 or 0.0.0.0");
            return InetAddress.getLoopbackAddress();
        }
    }

    private Optional<String> token() {
        return secret(Setting.CONTROL_TOKEN.variable()).map(String::strip).filter(token -> !token.isEmpty());
    }

    private int port(Setting setting, int fallback) {
        String value = text(setting).orElse(String.valueOf(fallback));
        Integer port = Ints.tryParse(value);
        if (port == null || port < 1 || port > 65535) {
            invalid(setting, value, "a port number from 1 to 65535");
            return fallback;
        }
        return port;
    }

    /** The first choice is the default. */
    private String oneOf(Setting setting, List<String> choices) {
        String value = text(setting).orElse(choices.get(0)).toLowerCase(Locale.ROOT);
        if (!choices.contains(value)) {
            invalid(setting, value, "one of " + String.join(", ", choices));
        }
        return value;
    }

    private String required(Setting setting, String needed) {
        return text(setting).orElseGet(() -> {
            problems.add(
                    new Problem(ErrorCode.SETTING_INVALID, setting.variable() + " is not set", "set it to " + needed));
            return "";
        });
    }

    private Set<String> names(Setting setting) {
        return ImmutableSet.copyOf(Splitter.on(',')
                .trimResults()
                .omitEmptyStrings()
                .splitToList(text(setting).orElse("")));
    }

    private Optional<String> text(Setting setting) {
        return environment.plain(setting.variable()).map(String::strip).filter(value -> !value.isEmpty());
    }

    private Optional<String> secret(String variable) {
        try {
            Optional<String> value = environment.lookUp(variable);
            value.ifPresent(found -> secrets.noteIfSecret(variable, found));
            return value;
        } catch (ProblemException e) {
            problems.addAll(e.problems());
            return Optional.empty();
        }
    }

    private void invalid(Setting setting, String value, String needed) {
        problems.add(new Problem(
                ErrorCode.SETTING_INVALID, "%s is '%s'".formatted(setting.variable(), value), "set it to " + needed));
    }

    /** Escapes, so that two names never share a directory and none leaves {@code ./state}. */
    private static String asFileName(String name) {
        return URLEncoder.encode(name, UTF_8).replaceFirst("^\\.", "%2E");
    }
}
