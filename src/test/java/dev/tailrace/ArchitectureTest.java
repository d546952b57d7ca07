package dev.tailrace;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.tailrace.descriptor.PlannedTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class ArchitectureTest {
    static final JavaClasses CLASSES = new ClassFileImporter().importPath("target/classes/dev/tailrace");

    @Test
    void arrowsPointOneWay() {
        var layers = layeredArchitecture().consideringOnlyDependenciesInLayers();
        for (String name : List.of(
                "cli",
                "http",
                "metrics",
                "reconcile",
                "pipeline",
                "preflight",
                "engine",
                "plan",
                "descriptor",
                "checkpoint",
                "script",
                "connector",
                "settings",
                "problem")) {
            layers = layers.layer(name).definedBy("dev.tailrace." + name + "..");
        }
        layers.whereLayer("http")
                .mayOnlyAccessLayers("pipeline", "reconcile", "settings", "problem")
                .whereLayer("reconcile")
                .mayOnlyAccessLayers("pipeline", "connector", "problem")
                .whereLayer("metrics")
                .mayOnlyAccessLayers("pipeline", "connector", "settings")
                .whereLayer("pipeline")
                .mayOnlyAccessLayers(
                        "engine",
                        "preflight",
                        "plan",
                        "descriptor",
                        "checkpoint",
                        "script",
                        "connector",
                        "settings",
                        "problem")
                .whereLayer("preflight")
                .mayOnlyAccessLayers("plan", "descriptor", "connector", "problem")
                .whereLayer("engine")
                .mayOnlyAccessLayers("plan", "descriptor", "checkpoint", "script", "connector", "settings", "problem")
                .whereLayer("plan")
                .mayOnlyAccessLayers("descriptor", "checkpoint", "script", "connector", "settings", "problem")
                .whereLayer("descriptor")
                .mayOnlyAccessLayers("script", "connector", "settings", "problem")
                .whereLayer("checkpoint")
                .mayOnlyAccessLayers("connector", "settings", "problem")
                .whereLayer("script")
                .mayOnlyAccessLayers("settings", "problem")
                .whereLayer("connector")
                .mayOnlyAccessLayers("problem")
                .whereLayer("settings")
                .mayOnlyAccessLayers("problem")
                .whereLayer("problem")
                .mayNotAccessAnyLayer()
                .check(CLASSES);
    }

    @ParameterizedTest
    @ValueSource(strings = {"connector", "descriptor", "engine"})
    void packagesWithinALayerFormNoCycle(String layer) {
        slices().matching("dev.tailrace." + layer + ".(*)..")
                .should()
                .beFreeOfCycles()
                .check(CLASSES);
    }

    @Test
    void theSeamKnowsNeitherEngine() {
        noClasses()
                .that()
                .resideInAPackage("dev.tailrace.engine")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("dev.tailrace.engine.embedded", "dev.tailrace.engine.cluster")
                .check(CLASSES);
    }

    @Test
    void onlyDescriptorsAskForAConnectorsName() {
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.tailrace.descriptor..")
                .should()
                .callMethod(PlannedTable.class, "connector")
                .check(CLASSES);
    }

    @Test
    void nothingIsPassedThroughAThread() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .areAssignableTo(ThreadLocal.class)
                .check(CLASSES);
    }

    @Test
    void theManualNamesEveryLayerAndOnlyClassesThatExist() throws IOException {
        String page = Files.readString(Path.of("docs/architecture.md"));
        assertThat(CLASSES.stream()
                        .map(type -> type.getPackageName().replaceFirst("dev.tailrace.(\\w+).*", "`$1`"))
                        .distinct())
                .allMatch(page::contains);
        assertThat(Pattern.compile("`([A-Z][a-z]\\w+)`")
                        .matcher(page)
                        .results()
                        .map(name -> name.group(1))
                        .filter(name -> !name.matches(".*(Test|IT)")))
                .hasSizeGreaterThan(10)
                .isSubsetOf(CLASSES.stream().map(JavaClass::getSimpleName).toList());
    }

    @Test
    void codeInsideTheJobKnowsNoQuarkus() {
        noClasses()
                .that()
                .resideInAnyPackage("dev.tailrace.connector..", "dev.tailrace.problem..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("io.quarkus..", "io.smallrye..", "io.micrometer..", "jakarta..")
                .check(CLASSES);
    }

    @Test
    void theSupervisorKnowsNoFlink() {
        noClasses()
                .that()
                .resideInAnyPackage(
                        "dev.tailrace.pipeline..",
                        "dev.tailrace.http..",
                        "dev.tailrace.metrics..",
                        "dev.tailrace.cli..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.apache.flink..")
                .check(CLASSES);
    }
}
