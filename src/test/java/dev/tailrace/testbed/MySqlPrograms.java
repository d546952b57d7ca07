package dev.tailrace.testbed;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;

/** Finds a real MySQL server to start: on PATH, or from conda-forge, or in Docker. */
final class MySqlPrograms {
    static final String DEFAULT_VERSION = "8.4";

    /** Has summer time, and is not UTC, so that nothing passes by luck. */
    private static final String ZONE = "Europe/Oslo";

    private static final Pattern VERSION = Pattern.compile("Ver (\\d+)\\.");

    private static final Map<Path, Path> EMPTY_DATA = new HashMap<>();

    /** Starts the server, or starts it again on the data it left. */
    interface Program {
        Child start(List<String> options) throws IOException;
    }

    private MySqlPrograms() {}

    /** @param version such as 8.0; empty for any from 8 on */
    static Program find(Optional<String> version, Scratch scratch, int port) throws IOException {
        Optional<Path> mysqld = version.isEmpty() ? installed() : Optional.empty();
        if (mysqld.isEmpty()) {
            mysqld = fromConda(version.orElse(DEFAULT_VERSION));
        }
        if (mysqld.isPresent()) {
            return local(mysqld.get(), scratch, port);
        }
        if (dockerRuns()) {
            return docker(version.orElse(DEFAULT_VERSION), scratch, port);
        }
        throw new IllegalStateException(
                "No MySQL server to start. Install one of: MySQL 8 or newer, with mysqld on PATH; micromamba, mamba or conda; Docker.");
    }

    private static Optional<Path> installed() throws IOException {
        Optional<Path> mysqld = Conda.onPath("mysqld");
        if (mysqld.isEmpty()) {
            return mysqld;
        }
        String banner = Child.run(List.of(mysqld.get().toString(), "--version"));
        Matcher version = VERSION.matcher(banner);
        return version.find() && Integer.parseInt(version.group(1)) >= 8 && !banner.contains("MariaDB")
                ? mysqld
                : Optional.empty();
    }

    private static Optional<Path> fromConda(String version) throws IOException {
        return Conda.install("mysql-" + version, "mysql-server=" + version).map(prefix -> prefix.resolve("bin/mysqld"));
    }

    private static Program local(Path mysqld, Scratch scratch, int port) throws IOException {
        Path home = scratch.directory("mysql");
        Path data = Files.createDirectory(home.resolve("data"));
        PathUtils.copyDirectory(emptyData(mysqld), data);
        List<String> base = command(mysqld, data);
        base.addAll(List.of(
                "--bind-address=127.0.0.1",
                "--port=" + port,
                "--socket=" + home.resolve("socket"),
                "--mysqlx=OFF",
                "--secure-file-priv=NULL"));
        return options -> {
            ProcessBuilder server = new ProcessBuilder(concat(base, options));
            server.environment().put("TZ", ZONE);
            return scratch.start(server);
        };
    }

    /** Copying a data directory is many times as fast as making one. */
    private static synchronized Path emptyData(Path mysqld) throws IOException {
        if (!EMPTY_DATA.containsKey(mysqld)) {
            Path data = new Scratch().directory("mysql").resolve("data");
            Child.run(concat(command(mysqld, data), List.of("--initialize-insecure", "--innodb-flush-method=nosync")));
            // It holds the server's UUID, and each copy must draw its own.
            Files.delete(data.resolve("auto.cnf"));
            EMPTY_DATA.put(mysqld, data);
        }
        return EMPTY_DATA.get(mysqld);
    }

    private static List<String> command(Path mysqld, Path data) {
        List<String> command = new ArrayList<>(
                List.of(mysqld.toString(), "--no-defaults", "--datadir=" + data, "--innodb-redo-log-capacity=64M"));
        if (System.getProperty("user.name").equals("root")) {
            command.add("--user=root");
        }
        return command;
    }

    private static boolean dockerRuns() {
        try {
            Child.run(List.of("docker", "info"));
            return true;
        } catch (IOException noEngine) {
            return false;
        }
    }

    private static Program docker(String version, Scratch scratch, int port) {
        String name = "tailrace-mysql-" + UUID.randomUUID();
        scratch.onClose(() -> {
            try {
                Child.run(List.of("docker", "rm", "--force", "--volumes", name));
            } catch (IOException e) {
                System.err.println(e.getMessage());
            }
        });
        AtomicBoolean created = new AtomicBoolean();
        return options -> {
            if (!created.getAndSet(true)) {
                Child.run(concat(
                        List.of(
                                "docker",
                                "create",
                                "--name",
                                name,
                                "-p",
                                "127.0.0.1:" + port + ":3306",
                                "-e",
                                "MYSQL_ALLOW_EMPTY_PASSWORD=yes",
                                "-e",
                                "TZ=" + ZONE,
                                "mysql:" + version),
                        options));
            }
            return scratch.start(new ProcessBuilder("docker", "start", "--attach", name));
        };
    }

    private static List<String> concat(List<String> first, List<String> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }
}
