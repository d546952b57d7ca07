package dev.tailrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.MoreFiles;
import dev.tailrace.pipeline.BatchScript;
import dev.tailrace.settings.Environment;
import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "sql", description = "Runs a batch script to its end, and prints the rows of each SELECT.")
final class SqlCommand implements Callable<Integer> {
    private enum Format {
        TABLE,
        JSON
    }

    @Parameters(paramLabel = "script.sql", description = "Flink SQL.")
    private Path script = Path.of("");

    @Option(names = "--format", paramLabel = "table|json", description = "A table, or one JSON object a line.")
    private Format format = Format.TABLE;

    @Override
    public Integer call() throws IOException {
        // Not System.out, whose encoding follows the locale.
        try (Writer out = new BufferedWriter(new OutputStreamWriter(new FileOutputStream(FileDescriptor.out), UTF_8))) {
            BatchScript.run(
                    Environment.ofProcess(),
                    script,
                    (columns, rows) -> {
                        if (format == Format.JSON) {
                            MoreFiles.asCharSource(rows, UTF_8).copyTo(out);
                        } else {
                            ResultTable.print(columns, rows, out);
                        }
                        out.flush();
                    },
                    warning -> System.err.println(warning.report()));
        }
        return 0;
    }
}
