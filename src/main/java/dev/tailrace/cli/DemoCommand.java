package dev.tailrace.cli;

import dev.tailrace.problem.ErrorCode;
import picocli.CommandLine.Command;

/** Here for the help text. The demo is not in this jar: in a checkout, the launcher starts it instead. */
@Command(name = "demo", description = "Runs the orders story on a throwaway MySQL and Kafka. Needs a checkout.")
final class DemoCommand implements Runnable {
    @Override
    public void run() {
        throw ErrorCode.SETTING_INVALID.failure(
                "the demo is not part of the service's jar", "run ./tailrace demo in a checkout");
    }
}
