package dev.tailrace.connector.operator;

import dev.tailrace.connector.store.Store;
import java.io.Serializable;
import java.time.Duration;
import org.apache.flink.api.common.functions.DefaultOpenContext;
import org.apache.flink.api.common.functions.Function;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.functions.util.FunctionUtils;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.generated.GeneratedClass;
import org.apache.flink.types.RowKind;

/** What an operator computes, as the plan sends it to the tasks. */
public interface Operation extends Serializable {
    Evaluator open(Context context) throws Exception;

    /** After how long without a change it forgets a row; zero for never. */
    Duration timeToLive();

    /** What a task gives an operation. */
    interface Context {
        /** A time to live of zero keeps records for ever. */
        Store store(String name, Duration timeToLive);

        /** The row may be changed as soon as this returns. */
        void emit(RowKind kind, RowData row);

        /** A row was to be taken back from state that has expired. */
        void countExpired();

        RuntimeContext runtime();

        KeyedStateBackend<Integer> backend();

        default <T> T compile(GeneratedClass<T> code) {
            return code.newInstance(runtime().getUserCodeClassLoader());
        }

        default <T extends Function> T open(GeneratedClass<T> code) throws Exception {
            return open(compile(code));
        }

        default <T extends Function> T open(T function) throws Exception {
            FunctionUtils.setFunctionRuntimeContext(function, runtime());
            FunctionUtils.openFunction(function, DefaultOpenContext.INSTANCE);
            return function;
        }
    }

    /**
     * A running operation. It never takes back a row that it has not given. After a flush, all that it has given
     * adds up to the operation's result on all that it has taken.
     */
    interface Evaluator {
        /** The caller may change the row afterwards. */
        void accept(int input, RowData row) throws Exception;

        /** Before a checkpoint, and at the end of the input. */
        default void flush() throws Exception {}

        default void close() throws Exception {}
    }
}
