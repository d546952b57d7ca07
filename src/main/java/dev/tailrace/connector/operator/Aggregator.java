package dev.tailrace.connector.operator;

import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import dev.tailrace.connector.store.Store;
import dev.tailrace.connector.store.StoreKey;
import java.io.Serializable;
import java.util.function.Supplier;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** Computes one or more of a grouped aggregate's calls. */
public interface Aggregator extends Serializable {
    Accumulators open(Operation.Context context, Store store) throws Exception;

    interface Accumulators {
        /** Any records of its own go below the key, which no other aggregator has. */
        Accumulator restore(Supplier<StoreKey> key, @Nullable Input saved) throws Exception;

        default void close() throws Exception {}
    }

    /** The state of one group. */
    interface Accumulator {
        /** Returns about how many bytes of memory it has gained. */
        int apply(RowData row, boolean adds) throws Exception;

        /** Sets its calls' places among the values of all calls. */
        void fill(GenericRowData values) throws Exception;

        void save(Output out) throws Exception;

        /** Removes its records, once the group has no rows. */
        default void clear() throws Exception {}
    }
}
