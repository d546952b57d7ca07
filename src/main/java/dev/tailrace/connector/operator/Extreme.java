package dev.tailrace.connector.operator;

import com.esotericsoftware.kryo.io.Output;
import dev.tailrace.connector.store.Store;
import org.apache.flink.table.connector.Projection;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.apache.flink.table.runtime.generated.GeneratedRecordComparator;
import org.apache.flink.table.types.logical.RowType;

/**
 * MIN or MAX of a column whose rows can be taken back.
 *
 * @param comparator orders rows that have only that column, the wanted one first
 */
public record Extreme(RowType input, int column, GeneratedRecordComparator comparator, int place)
        implements Aggregator {
    @Override
    public Accumulators open(Operation.Context context, Store store) {
        RowCodec codec = RowCodec.of((RowType) Projection.of(new int[] {column}).project(input));
        ProjectedRowData value = ProjectedRowData.from(new int[] {column});
        TopRows.Order order = new TopRows.Order(codec, context.compile(comparator), 1, true, false);
        return (key, saved) -> {
            TopRows values = new TopRows(order, store, key.get(), saved);
            return new Accumulator() {
                @Override
                public int apply(RowData row, boolean adds) {
                    if (row.isNullAt(column)) {
                        return 0;
                    }
                    byte[] bytes = codec.encode(value.replaceRow(row));
                    if (adds) {
                        return values.add(value, bytes);
                    }
                    values.remove(value, bytes);
                    return 0;
                }

                @Override
                public void fill(GenericRowData result) {
                    values.first()
                            .forEach(first ->
                                    result.setField(place, codec.decode(first).getField(0)));
                }

                @Override
                public void save(Output out) {
                    values.save(out);
                }

                @Override
                public void clear() {
                    values.clear();
                }
            };
        };
    }
}
