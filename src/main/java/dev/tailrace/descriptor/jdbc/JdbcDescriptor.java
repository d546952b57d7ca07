package dev.tailrace.descriptor.jdbc;

import dev.tailrace.connector.jdbc.JdbcOptions;
import dev.tailrace.connector.jdbc.JdbcTableSink;
import dev.tailrace.connector.jdbc.MySqlErrors;
import dev.tailrace.connector.jdbc.TableRegister;
import dev.tailrace.connector.lookup.MySqlLookupSource;
import dev.tailrace.connector.owner.Output;
import dev.tailrace.descriptor.Columns;
import dev.tailrace.descriptor.Descriptor;
import dev.tailrace.descriptor.PlannedTable;
import dev.tailrace.descriptor.Tables;
import dev.tailrace.problem.Problem;
import dev.tailrace.problem.ProblemException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.table.catalog.ContextResolvedTable;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.types.logical.RowType;

/** {@code jdbc}. */
public final class JdbcDescriptor implements Descriptor {
    /** State of format 1 is known by a plan that has the stock source in it. */
    public static final ConfigOption<Boolean> STOCK_LOOKUPS =
            ConfigOptions.key("tailrace.internal.stock-lookups").booleanType().defaultValue(false);

    @Override
    public Map<String, String> withDefaults(ObjectIdentifier table, Map<String, String> written) {
        return JdbcOptions.withDefaults(written);
    }

    @Override
    public DynamicTableSource source(DynamicTableFactory.Context table) {
        DynamicTableSource stock = Descriptor.super.source(table);
        return table.getConfiguration().get(STOCK_LOOKUPS) ? stock : new MySqlLookupSource(table, stock);
    }

    @Override
    public List<Problem> checkLookup(PlannedTable table) {
        try (TargetDatabase database = new TargetDatabase(table)) {
            database.readColumns(table.option("table-name"), (RowType)
                    table.schema().toPhysicalRowDataType().getLogicalType());
            return List.of();
        } catch (SQLException e) {
            return List.of(table.blamedFor(MySqlErrors.explain(e)));
        } catch (ProblemException e) {
            return List.of(table.blamedFor(e.gravest()));
        }
    }

    @Override
    public DynamicTableSink sink(DynamicTableFactory.Context table) {
        return new JdbcTableSink(table);
    }

    @Override
    public ContextResolvedTable asSink(ContextResolvedTable table) {
        return table.copy(Columns.lettingNullsThrough(table.getResolvedSchema(), true));
    }

    @Override
    public List<String> identity(PlannedTable table) {
        String database =
                table.option("url").replaceFirst("^[^/]*//[^/]*/?", "").replaceFirst("\\?.*", "");
        return List.of("mysql", database, table.option("table-name"));
    }

    /** The stock source skips the rest of a table when it is restored in the middle of it. */
    @Override
    public List<Problem> refusals(Tables tables) {
        return tables.sources().stream()
                .map(
                        table -> table.refusal(
                                "the jdbc table `%s` would be scanned, and its rows can only be looked up"
                                        .formatted(table),
                                "use JOIN ... FOR SYSTEM_TIME AS OF; or read it in `tailrace run` with 'connector' = 'mysql-cdc', once if 'scan.startup.mode' = 'snapshot'"))
                .toList();
    }

    /** None where the account may not keep a register, which only the server can say. */
    @Override
    public List<Output> outputs(PlannedTable sink) {
        try (TargetDatabase database = new TargetDatabase(sink)) {
            return database.allowsRegister()
                    ? List.of(TableRegister.outputOf(
                            JdbcOptions.connection(sink.options()),
                            sink.option("table-name"),
                            !sink.key().isEmpty()))
                    : List.of();
        } catch (SQLException e) {
            throw sink.blamedFor(MySqlErrors.explain(e)).toException();
        }
    }

    @Override
    public List<Problem> check(Tables tables) {
        return tables.askEachSink(TargetCheck::run);
    }

    @Override
    public List<Problem> checkFirstStart(Tables tables) {
        return tables.askEachSink(TargetCheck::firstStart);
    }

    @Override
    public List<Problem> createMissing(Tables tables) {
        return tables.askEachSink(TargetTables::createMissing);
    }

    @Override
    public void warn(Tables tables, Start start, Consumer<Problem> warnings) {
        tables.sinks().forEach(table -> TargetCheck.warn(table, start.first(), warnings));
    }
}
