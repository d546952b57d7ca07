package dev.tailrace.peers;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.lang3.reflect.MethodUtils;

/** Reads Hudi tables with Spark, and writes each one's rows beside it as JSON. Spark is not on the tests' class path. */
public final class SparkMain {
    private SparkMain() {}

    public static void main(String[] tables) throws Exception {
        Object builder = MethodUtils.invokeStaticMethod(Class.forName("org.apache.spark.sql.SparkSession"), "builder");
        Object spark = MethodUtils.invokeMethod(builder, "getOrCreate");
        for (String table : tables) {
            Object rows = MethodUtils.invokeMethod(
                    MethodUtils.invokeMethod(MethodUtils.invokeMethod(spark, "read"), "format", "hudi"), "load", table);
            List<?> lines =
                    (List<?>) MethodUtils.invokeMethod(MethodUtils.invokeMethod(rows, "toJSON"), "collectAsList");
            Files.write(
                    Path.of(table + ".json"),
                    lines.stream().map(String::valueOf).toList());
        }
        System.exit(0);
    }
}
