package dev.tailrace.testbed;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/** Programs from conda-forge, installed once into the user's cache. */
final class Conda {
    private Conda() {}

    /** Returns the prefix that holds the package; empty if there is no micromamba, mamba or conda to install it. */
    static synchronized Optional<Path> install(String name, String... arguments) throws IOException {
        Path cache = Checkout.CACHE;
        Path prefix = cache.resolve(name);
        Path complete = prefix.resolve("complete");
        if (!Files.exists(complete)) {
            Optional<Path> conda = Stream.of("micromamba", "mamba", "conda")
                    .flatMap(program -> onPath(program).stream())
                    .findFirst();
            if (conda.isEmpty()) {
                return Optional.empty();
            }
            Files.createDirectories(cache);
            try (FileChannel lock =
                    FileChannel.open(cache.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
                lock.lock();
                if (!Files.exists(complete)) {
                    System.err.println("Installing " + name + " from conda-forge into " + prefix);
                    FileUtils.deleteDirectory(prefix.toFile());
                    List<String> command = Lists.newArrayList(
                            conda.get().toString(),
                            "create",
                            "-y",
                            "-q",
                            "-p",
                            prefix.toString(),
                            "--override-channels",
                            "-c",
                            "conda-forge");
                    command.addAll(List.of(arguments));
                    Child.run(command);
                    Files.createFile(complete);
                }
            }
        }
        return Optional.of(prefix);
    }

    static Optional<Path> onPath(String program) {
        return Splitter.on(File.pathSeparator)
                .omitEmptyStrings()
                .splitToStream(System.getenv().getOrDefault("PATH", ""))
                .map(directory -> Path.of(directory, program))
                .filter(Files::isExecutable)
                .findFirst();
    }
}
