package dev.tailrace.connector.operator;

import java.util.HashMap;
import java.util.Map;
import org.apache.flink.table.functions.ScalarFunction;
import org.jspecify.annotations.Nullable;

/** The branches of a long CASE that compares one value with literals, and gives literals. All are text here. */
public final class CaseTable extends ScalarFunction {
    private static final long serialVersionUID = 1L;

    private final Map<String, String> branches;

    public CaseTable(Map<String, String> branches) {
        this.branches = new HashMap<>(branches);
    }

    /** Null if no branch has the value. */
    public @Nullable String eval(@Nullable String value) {
        return branches.get(value);
    }
}
