package dev.tailrace.descriptor.mysql;

import dev.tailrace.connector.mysql.CaptureOptions;
import dev.tailrace.connector.mysql.MySqlTableSource;
import dev.tailrace.connector.mysql.server.MySqlServer;
import dev.tailrace.connector.mysql.server.Session;
import dev.tailrace.connector.mysql.server.TableName;
import dev.tailrace.connector.owner.Owner;
import dev.tailrace.descriptor.Descriptor;
import dev.tailrace.descriptor.PlannedTable;
import dev.tailrace.descriptor.Tables;
import dev.tailrace.problem.Problem;
import java.time.ZoneId;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DynamicTableFactory;

/** {@code mysql-cdc}. */
public final class CaptureDescriptor implements Descriptor {
    @Override
    public DynamicTableSource source(DynamicTableFactory.Context table) {
        return new MySqlTableSource(table);
    }

    @Override
    public DynamicTableSink sink(DynamicTableFactory.Context table) {
        throw new ValidationException("'mysql-cdc' only reads; to write to MySQL, use 'jdbc'");
    }

    @Override
    public List<String> identity(PlannedTable table) {
        return List.of("mysql", table.option("database-name"), table.option("table-name"));
    }

    @Override
    public List<String> encodingOptions() {
        return List.of(CaptureOptions.MESSAGES);
    }

    @Override
    public Optional<ZoneId> timestampZone(PlannedTable table, ZoneId session) {
        return Optional.of(new CaptureOptions(table.options()).zone(session));
    }

    @Override
    public List<Problem> refusals(Tables tables) {
        List<PlannedTable> captured = tables.sources().stream()
                .sorted(Comparator.comparingInt(
                        table -> table.definition().location().line()))
                .toList();
        return captured.size() < 2 ? List.of() : List.of(secondCapture(captured.get(0), captured.get(1)));
    }

    @Override
    public List<Problem> check(Tables tables) {
        return tables.sources().stream()
                .flatMap(table -> CaptureCheck.run(table).stream())
                .toList();
    }

    @Override
    public void warn(Tables tables, Start start, Consumer<Problem> warnings) {
        tables.sources().forEach(table -> CaptureWarnings.of(table, start, warnings));
    }

    @Override
    public Optional<Owner> owner(String pipeline, PlannedTable source) {
        try (Session session = new Session(MySqlServer.of(source.options()))) {
            TableName table = new CaptureOptions(source.options()).table().resolve(session);
            List<String> server =
                    session.rows("SELECT @@server_uuid, @@global.gtid_executed").get(0);
            return Optional.of(new Owner(
                    pipeline,
                    List.of(table.toString()),
                    new Owner.Server(server.get(0), server.get(1).replaceAll("\\s", ""))));
        }
    }

    @Override
    public boolean capturesTable() {
        return true;
    }

    private static Problem secondCapture(PlannedTable first, PlannedTable second) {
        if (first.name().equals(second.name())) {
            return second.refusal(
                    "the mysql-cdc table `%s` would be read twice".formatted(first),
                    "use the same hints wherever it is read, and leave Flink's reuse of sources on");
        }
        return second.refusal(
                "`%s` is a second mysql-cdc table beside `%s`, and a service captures one".formatted(second, first),
                "stream it with a service of its own (TAILRACE_TABLE=%s.%s tailrace run) and read that topic here with 'connector' = 'kafka'"
                        .formatted(second.option("database-name"), second.option("table-name")));
    }
}
