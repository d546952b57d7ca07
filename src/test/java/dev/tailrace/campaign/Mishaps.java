package dev.tailrace.campaign;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.tailrace.checkpoint.SavedState;
import dev.tailrace.checkpoint.StatePaths;
import dev.tailrace.testbed.Await;
import dev.tailrace.testbed.Background;
import dev.tailrace.testbed.Child;
import dev.tailrace.testbed.ServiceProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Future;
import java.util.stream.Stream;

/** What people and their tools do to a service. */
record Mishaps(Random random) {
    private static final int CALLERS = 4;
    private static final int CALLS = 4;

    /** It must refuse to start, and must go on when the file is put back. */
    void damageTheCheckpoint(Subject subject) throws IOException {
        subject.streaming().service().process().kill();
        Path file = anyFileOfTheNewest(subject.stateDirectory());
        byte[] whole = Files.readAllBytes(file);
        Files.write(file, Arrays.copyOf(whole, random.nextInt(whole.length / 2)));
        refuses(subject.service().command("run"), "STATE_DAMAGED");
        Files.write(file, whole);
        subject.start();
    }

    void startASecondProcess(Subject subject) throws IOException {
        refuses(subject.in("STARTING", "RECOVERING", "STREAMING").service().command("run"), "STATE_LOCKED");
    }

    void startATwin(Subject subject) throws IOException, InterruptedException {
        refuses(subject.committing().startTwin(), "OUTPUT_OWNED");
    }

    void pauseAndResumeAtOnce(Subject subject) throws Exception {
        ServiceProcess service =
                subject.in("STARTING", "RECOVERING", "STREAMING").service();
        List<Future<?>> callers = new ArrayList<>();
        for (int caller = 0; caller < CALLERS; caller++) {
            Random own = new Random(random.nextLong());
            callers.add(Background.run(() -> {
                for (int call = 0; call < CALLS; call++) {
                    Await.sleep(Duration.ofMillis(own.nextInt(500)));
                    boolean pauses = own.nextBoolean();
                    String state = service.call("POST", pauses ? "/pipeline/pause" : "/pipeline/resume")
                            .path("state")
                            .asText();
                    checkState(
                            pauses == state.equals("PAUSED"), "a %s answered %s", pauses ? "pause" : "resume", state);
                }
                return own;
            }));
        }
        for (Future<?> caller : callers) {
            caller.get();
        }
        service.resume();
    }

    private Path anyFileOfTheNewest(Path state) throws IOException {
        Path metadata =
                Path.of(SavedState.newest(new StatePaths(state)).orElseThrow().location(), "_metadata");
        String named = Files.readString(metadata, ISO_8859_1);
        try (Stream<Path> shared = Files.list(state.resolve("checkpoints/shared"))) {
            List<Path> files = Stream.concat(
                            Stream.of(metadata),
                            shared.filter(file ->
                                            named.contains(file.getFileName().toString()))
                                    .sorted()
                                    .limit(2))
                    .toList();
            return files.get(random.nextInt(files.size()));
        }
    }

    private static void refuses(Child refusing, String code) {
        Await.until(
                "it refuses",
                Subject.PATIENCE,
                () -> !refusing.handle().isAlive()
                        || refusing.output().matches("(?s).*(\\[" + code + "]|STREAMING).*"));
        refusing.kill();
        checkState(refusing.output().contains("[" + code + "]"), "there was no %s:\n%s", code, refusing.output());
    }
}
