package dev.tailrace.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.testbed.Service;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.codehaus.commons.compiler.CompileException;
import org.codehaus.janino.SimpleCompiler;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Functions from the user's own jars. */
final class JarsIT {
    @RegisterExtension
    final RealServers servers = new RealServers();

    @Test
    void aFunctionRunsAndItsFailureIsNotRetried() throws Exception {
        Path jar = jarOf("Halve");
        servers.kafka.create(servers.topic("numbers"), 1);
        servers.kafka.write(servers.topic("numbers"), null, "{\"n\":8}");
        Service service = servers.service()
                .with("TAILRACE_JARS", jarOf("FromSetting").getParent().toString())
                .script("job.sql", Scripts.topic("numbers", "n INT", "json") + """
                        ADD JAR 'file://%s';
                        CREATE FUNCTION a AS 'Added';
                        CREATE TEMPORARY SYSTEM FUNCTION b AS 'Halve' LANGUAGE JAVA USING JAR '%s';
                        CREATE FUNCTION c AS 'FromSetting';
                        SELECT a(b(c(n))) AS n FROM numbers;
                        """.formatted(jarOf("Added"), jar))
                .start();
        servers.awaitView(service.await("STREAMING"), "query1", "{n:1}");

        servers.kafka.write(servers.topic("numbers"), null, "{\"n\":3}");
        RealServers.assertStops(service, "QUERY_FAILED", "odd");
    }

    @Test
    void aBatchHasThemTooAndOnlyLocalOnes() throws Exception {
        assertThat(servers.processes()
                        .service()
                        .script(
                                "job.sql",
                                "CREATE FUNCTION f AS 'InBatch' USING JAR '%s'; SELECT f(n) AS n FROM (VALUES (4)) t (n);"
                                        .formatted(jarOf("InBatch")))
                        .sql())
                .containsExactly("{\"n\":2}");
        assertThat(servers.service()
                        .script("job.sql", "ADD JAR 'http://127.0.0.1:1/f.jar';")
                        .check()
                        .output())
                .contains("job.sql:1:9: this jar cannot be used: it is not a local path");
    }

    private Path jarOf(String name) throws IOException {
        Path directory = servers.scratch.directory("jar");
        SimpleCompiler compiler = new SimpleCompiler();
        try (JarOutputStream jar = new JarOutputStream(Files.newOutputStream(directory.resolve("function.jar")))) {
            compiler.cook("""
                    public class %s extends org.apache.flink.table.functions.ScalarFunction {
                        public Integer eval(Integer n) {
                            if (n %% 2 != 0) throw new IllegalStateException("odd");
                            return n / 2;
                        }
                    }""".formatted(name));
            jar.putNextEntry(new JarEntry(name + ".class"));
            jar.write(compiler.getBytecodes().get(name));
        } catch (CompileException e) {
            throw new AssertionError(e);
        }
        return directory.resolve("function.jar");
    }
}
