package dev.tailrace.connector.mysql;

import dev.tailrace.connector.change.Origin;
import dev.tailrace.connector.kafka.TopicCopy;
import dev.tailrace.connector.mysql.schema.TableSchema;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** What the source's rows look like. */
interface RowFormat extends Serializable {
    /** Sends one change of one key on its way. At least one side is there. */
    interface Writer {
        void write(
                @Nullable GenericRowData before,
                @Nullable GenericRowData after,
                Origin origin,
                SourceOutput<RowData> output)
                throws IOException;
    }

    /** Rows as the topic that copies the table holds them. */
    interface Copy {
        byte[] key(GenericRowData row) throws IOException;

        byte[] json(GenericRowData row) throws IOException;

        /** Sends the change from what was published to what the table holds. At least one of them is there. */
        void mend(
                byte[] key,
                byte @Nullable [] published,
                byte @Nullable [] current,
                Origin origin,
                SourceOutput<RowData> output)
                throws IOException;
    }

    /** A script's columns; empty to take whichever the table has. */
    List<String> declaredColumns();

    /** The columns by which readers tell rows apart, if not by MySQL's key. */
    List<String> declaredKey();

    /** Its fields are named as the table's columns. */
    RowType rowType(TableSchema schema);

    Writer writer(TableSchema schema);

    Copy copy(TableSchema schema, TopicCopy topic);
}
