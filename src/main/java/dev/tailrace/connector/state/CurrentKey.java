package dev.tailrace.connector.state;

import java.io.IOException;
import org.apache.flink.runtime.state.AbstractKeyedStateBackend;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.util.function.ThrowingRunnable;

/** The key that an operator's state is being asked about. */
final class CurrentKey<K> {
    private final AbstractKeyedStateBackend<K> backend;

    CurrentKey(AbstractKeyedStateBackend<K> backend) {
        this.backend = backend;
    }

    /** Two of these are equal exactly when RocksDB takes them for one key. */
    BinaryRowData row() {
        return (BinaryRowData) backend.getCurrentKey();
    }

    int hash() {
        return row().hashCode();
    }

    int group() {
        return backend.getCurrentKeyGroupIndex();
    }

    /** Does something to the state of another key. */
    @SuppressWarnings("unchecked") // It was the current key once.
    void as(BinaryRowData other, int otherGroup, ThrowingRunnable<IOException> action) throws IOException {
        K current = backend.getCurrentKey();
        int group = group();
        backend.setCurrentKeyAndKeyGroup((K) other, otherGroup);
        action.run();
        backend.setCurrentKeyAndKeyGroup(current, group);
    }
}
