package dev.tailrace.pipeline;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.tailrace.descriptor.PlannedTable;
import dev.tailrace.descriptor.Tables;
import dev.tailrace.engine.embedded.BatchEngine;
import dev.tailrace.plan.BatchStatements;
import dev.tailrace.preflight.Preflight;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Problem;
import dev.tailrace.problem.ProblemException;
import dev.tailrace.problem.Secrets;
import dev.tailrace.script.Script;
import dev.tailrace.script.ScriptFile;
import dev.tailrace.script.ScriptReader;
import dev.tailrace.settings.Environment;
import dev.tailrace.settings.Jars;
import dev.tailrace.settings.Settings;
import dev.tailrace.settings.SettingsReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** {@code tailrace sql}. It keeps no state, so it can run beside the service whose tables it uses. */
public final class BatchScript {
    /** Takes a SELECT's result. */
    public interface Output {
        /** The file has one JSON object a line. */
        void print(List<String> columns, Path rows) throws IOException;
    }

    private BatchScript() {}

    public static void run(Environment environment, Path file, Output output, Consumer<Problem> warnings)
            throws IOException {
        Secrets secrets = new Secrets();
        Path scratch = Files.createTempDirectory("tailrace-sql-");
        try {
            Settings settings = SettingsReader.read(environment, Optional.of(file), secrets);
            if (settings.cluster().isPresent()) {
                throw ErrorCode.CLUSTER_UNSUITABLE.failure(
                        "`tailrace sql` works only with the embedded Flink", "unset TAILRACE_FLINK_CLUSTER for it");
            }
            Script script = ScriptReader.read(ScriptFile.read(file), environment, secrets);
            Jars.addToClassPath(settings.jars());
            Jars.addToClassPath(script.jars());
            try (BatchEngine engine = new BatchEngine(settings, script, scratch)) {
                engine.run(new BatchStatements.Listener() {
                    @Override
                    public void declared(PlannedTable hiveTable) {
                        ProblemException.throwIfAny(Preflight.createMissing(Tables.written(List.of(hiveTable))));
                    }

                    @Override
                    public void foundEmpty(String location) {
                        warnings.accept(
                                new Problem(
                                        ErrorCode.WARNING,
                                        "the Hive table in %s has no files".formatted(location),
                                        "if it should have some, set TAILRACE_WAREHOUSE as its writer does, or give its LOCATION"));
                    }

                    @Override
                    public void aboutToRead(List<PlannedTable> tables) {
                        ProblemException.throwIfAny(Preflight.check(Tables.read(tables)));
                    }

                    @Override
                    public void aboutToWrite(PlannedTable table) {
                        ProblemException.throwIfAny(Preflight.check(Tables.written(List.of(table))));
                        ProblemException.throwIfAny(Preflight.createMissing(Tables.written(List.of(table))));
                    }

                    @Override
                    public void result(List<String> columns, Path rows) throws IOException {
                        output.print(columns, rows);
                    }
                });
            }
        } catch (ProblemException e) {
            throw secrets.mask(e);
        } finally {
            MoreFiles.deleteRecursively(scratch, RecursiveDeleteOption.ALLOW_INSECURE);
        }
    }
}
