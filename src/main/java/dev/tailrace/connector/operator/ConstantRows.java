package dev.tailrace.connector.operator;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Streams;
import java.util.List;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** Stands behind VALUES, whose source gives all its rows again when it is restored before it has ended. */
public final class ConstantRows extends AbstractStreamOperator<RowData>
        implements OneInputStreamOperator<RowData, RowData> {
    private static final long serialVersionUID = 1L;

    private transient @Nullable ListState<Long> saved;
    private transient long givenBefore;
    private transient long seen;

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        saved = context.getOperatorStateStore().getListState(new ListStateDescriptor<>("given", Types.LONG));
        givenBefore = Streams.stream(saved.get()).findFirst().orElse(0L);
    }

    @Override
    public void processElement(StreamRecord<RowData> element) {
        if (++seen > givenBefore) {
            output.collect(element);
        }
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        requireNonNull(saved).update(List.of(Math.max(seen, givenBefore)));
    }
}
