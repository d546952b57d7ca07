package dev.tailrace;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.List;
import org.junit.jupiter.api.Test;

final class ArchitectureTest {
    private static final JavaClasses CLASSES = new ClassFileImporter().importPath("target/classes/dev/tailrace");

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
                .mayOnlyAccessLayers("engine", "preflight", "script", "connector", "settings", "problem")
                .whereLayer("preflight")
                .mayOnlyAccessLayers("engine", "script", "connector", "problem")
                .whereLayer("engine")
                .mayOnlyAccessLayers("script", "connector", "settings", "problem")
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

    @Test
    void connectorsFormNoCycle() {
        slices().matching("dev.tailrace.connector.(*)..")
                .should()
                .beFreeOfCycles()
                .check(CLASSES);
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
