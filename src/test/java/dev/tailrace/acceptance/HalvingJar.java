package dev.tailrace.acceptance;

import dev.tailrace.testbed.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.codehaus.commons.compiler.CompileException;
import org.codehaus.janino.SimpleCompiler;

/** A jar with one function, which halves a number and fails on an odd one. */
final class HalvingJar {
    private HalvingJar() {}

    static Path named(Scratch scratch, String name) throws IOException {
        // A service that runs as another user must be able to read it.
        Path directory =
                Files.setPosixFilePermissions(scratch.directory("jar"), PosixFilePermissions.fromString("rwxr-xr-x"));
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
