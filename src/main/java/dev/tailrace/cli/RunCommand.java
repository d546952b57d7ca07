package dev.tailrace.cli;

import dev.tailrace.http.ControlToken;
import dev.tailrace.pipeline.Definition;
import dev.tailrace.pipeline.Pipeline;
import dev.tailrace.pipeline.StateDirectory;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.settings.Settings;
import java.io.IOException;
import java.net.ServerSocket;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "run", description = "Runs the service until it is stopped.")
final class RunCommand implements Callable<Integer> {
    @Mixin
    private final ScriptArgument script = new ScriptArgument();

    @Override
    public Integer call() throws IOException {
        Definition definition = script.load();
        Settings settings = definition.settings();
        try (StateDirectory directory = StateDirectory.open(definition.paths())) {
            definition.checkSavedState();
            checkPortIsFree(settings.http());
            return Service.run(new Service.Parts(
                    definition, new Pipeline(definition, directory), ControlToken.of(settings.http(), directory)));
        }
    }

    private static void checkPortIsFree(Settings.Http http) {
        try {
            new ServerSocket(http.port(), 1, http.host()).close();
        } catch (IOException e) {
            throw ErrorCode.SETTING_INVALID.failure(
                    "cannot listen on %s: %s".formatted(http, e.getMessage()),
                    "set TAILRACE_HTTP_PORT to a free port, and TAILRACE_HTTP_HOST to an address of this machine");
        }
    }
}
