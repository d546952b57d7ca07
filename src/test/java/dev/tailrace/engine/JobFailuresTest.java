package dev.tailrace.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.checkpoint.StatePaths;
import dev.tailrace.problem.ErrorCode;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.flink.runtime.state.BackendBuildingException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class JobFailuresTest {
    /** The fix for damage is to throw the state away, so nothing else may pass for it. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            block checksum mismatch in 000012.sst                                   | STATE_DAMAGED
            No space left on device                                                 | STATE_UNWRITABLE
            Cannot register Closeable, registry is already closed. Closing argument | JOB_FAILED
            Too many open files                                                     | JOB_FAILED
            """)
    void aFailedRestoreIsDamageOnlyIfTheStateWasUnreadable(String cause, ErrorCode code) {
        Exception failure = new BackendBuildingException("restore", new IOException(cause));

        assertThat(JobFailures.explain(failure, new StatePaths(Path.of("/state")))
                        .code())
                .isEqualTo(code);
    }
}
