package dev.tailrace.cli;

import dev.tailrace.pipeline.Definition;
import dev.tailrace.problem.ProblemException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "check", description = "Reports whatever would keep `run` from working. Changes nothing.")
final class CheckCommand implements Runnable {
    @Mixin
    private final ScriptArgument script = new ScriptArgument();

    @Override
    public void run() {
        Definition definition = script.load();
        ProblemException.throwIfAny(definition.check());
        System.out.println(definition.settings().name() + ": no problems found");
    }
}
