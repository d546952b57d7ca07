package dev.tailrace.connector.mysql.binlog;

import dev.tailrace.connector.mysql.schema.Effect;
import dev.tailrace.connector.mysql.schema.TableSchema;
import dev.tailrace.connector.mysql.schema.TableState;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * What was logged while a read view was opened. The view may or may not see each of these changes, so for their rows
 * the log's word counts.
 *
 * @param end where the table is as the view and the changes together show it
 */
public record Window(List<LoggedRows> changes, Bookmark end) {
    private static final int MOST_BYTES = 8 << 20;

    /** Empty if the table was redefined there, or changed more than is worth holding. A new view will do better. */
    public static Optional<Window> read(Binlog binlog, Position from, Position to, TableSchema schema) {
        List<LoggedRows> changes = new ArrayList<>();
        try (TableChanges reader = new TableChanges(binlog, TableState.of(schema)) {
            private long bytes;

            @Override
            void take(LoggedRows rows) {
                bytes += rows.bytes();
                giveUpIf(bytes > MOST_BYTES);
                changes.add(rows);
            }

            @Override
            void apply(List<Effect> effects) {
                giveUpIf(effects.stream().anyMatch(effect -> effect.touches(binlog.table())));
            }

            @Override
            TableSchema lookUp(Position at) {
                throw new Unusable();
            }
        }) {
            Position end = Scan.read(binlog, from, to, reader);
            return Optional.of(new Window(changes, new Bookmark(end.asOf(to.millis()), reader.state())));
        } catch (Unusable e) {
            return Optional.empty();
        }
    }

    private static void giveUpIf(boolean unusable) {
        if (unusable) {
            throw new Unusable();
        }
    }

    private static final class Unusable extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }
}
