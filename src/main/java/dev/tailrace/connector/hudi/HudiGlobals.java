package dev.tailrace.connector.hudi;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.OutputStream;
import java.io.PrintStream;
import org.apache.hudi.common.model.HoodieTimelineTimeZone;
import org.apache.hudi.common.table.timeline.HoodieInstantTimeGenerator;
import org.openjdk.jol.vm.VM;

/** What Hudi keeps for the whole process, and must find set at its first use. */
final class HudiGlobals {
    private HudiGlobals() {}

    static void set() {
        // Hudi takes this from a table only in the process that creates it, and else writes local times.
        HoodieInstantTimeGenerator.setCommitTimeZone(HoodieTimelineTimeZone.UTC);
        startJolQuietly();
    }

    /** Hudi measures records with JOL, which would start a debugger and complain on standard output. */
    private static void startJolQuietly() {
        System.setProperty("jol.skipHotspotSAAttach", "true");
        System.setProperty("jol.skipDynamicAttach", "true");
        PrintStream out = System.out;
        System.setOut(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8));
        try {
            VM.current();
        } finally {
            System.setOut(out);
        }
    }
}
