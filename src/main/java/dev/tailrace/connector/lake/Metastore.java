package dev.tailrace.connector.lake;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import com.google.common.net.HostAndPort;
import dev.tailrace.problem.Causes;
import dev.tailrace.problem.ErrorCode;
import java.net.URI;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.flink.core.fs.Path;
import org.apache.hadoop.hive.metastore.api.AddPartitionsRequest;
import org.apache.hadoop.hive.metastore.api.Database;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.InvalidObjectException;
import org.apache.hadoop.hive.metastore.api.InvalidOperationException;
import org.apache.hadoop.hive.metastore.api.NoSuchObjectException;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.SerDeInfo;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.transport.TSocket;
import org.apache.thrift.transport.TTransportException;

/** One connection to a Hive Metastore. Its failures are problems. */
public final class Metastore implements AutoCloseable {

    private static final int TIMEOUT_MILLIS = 20_000;
    private static final int PARTITIONS_PER_CALL = 500;

    private interface Call<T> {
        T make() throws TException;
    }

    private final String addresses;
    private final TSocket socket;
    private final ThriftHiveMetastore.Client client;

    public Metastore(String addresses) {
        this.addresses = addresses;
        this.socket = call(this::connect);
        this.client = new ThriftHiveMetastore.Client(new TBinaryProtocol(socket));
    }

    /** An external table, whose files the metastore never deletes. */
    public static Table describe(
            String database,
            String name,
            StorageDescriptor storage,
            List<FieldSchema> partitionColumns,
            Map<String, String> properties) {
        Table table = new Table();
        table.setDbName(database.toLowerCase(Locale.ROOT));
        table.setTableName(name.toLowerCase(Locale.ROOT));
        table.setOwner(System.getProperty("user.name"));
        table.setTableType("EXTERNAL_TABLE");
        table.setSd(storage);
        table.setPartitionKeys(partitionColumns);
        table.setParameters(new HashMap<>(properties));
        table.putToParameters("EXTERNAL", "TRUE");
        return table;
    }

    public static StorageDescriptor parquet(Path location, List<FieldSchema> columns) {
        StorageDescriptor storage = new StorageDescriptor();
        storage.setLocation(location.toString());
        storage.setCols(columns);
        storage.setInputFormat("org.apache.hadoop.hive.ql.io.parquet.MapredParquetInputFormat");
        storage.setOutputFormat("org.apache.hadoop.hive.ql.io.parquet.MapredParquetOutputFormat");
        storage.setSerdeInfo(new SerDeInfo(
                null,
                "org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe",
                new HashMap<>(Map.of("serialization.format", "1"))));
        return storage;
    }

    /** The metastore fills in the name node of a location that names none. */
    public static boolean isAt(Table table, Path location) {
        URI stored = new Path(table.getSd().getLocation()).toUri();
        URI wanted = location.toUri();
        return Objects.equals(stored.getScheme(), wanted.getScheme())
                && stored.getPath().equals(wanted.getPath())
                && (wanted.getAuthority() == null || wanted.getAuthority().equals(stored.getAuthority()));
    }

    public boolean hasDatabase(String name) {
        return call(client::get_all_databases).contains(name.toLowerCase(Locale.ROOT));
    }

    public Optional<Table> table(String database, String name) {
        return call(() -> {
            try {
                return Optional.of(client.get_table_req(new GetTableRequest(database, name))
                        .getTable());
            } catch (NoSuchObjectException e) {
                return Optional.empty();
            }
        });
    }

    /** With its database. Returns the table as the metastore has it. */
    public Table createIfMissing(Table table) {
        return table(table.getDbName(), table.getTableName())
                .orElseGet(() -> call(() -> {
                    if (!hasDatabase(table.getDbName())) {
                        client.create_database(new Database(table.getDbName(), null, null, Map.of()));
                    }
                    client.create_table(table);
                    return table(table.getDbName(), table.getTableName()).orElse(table);
                }));
    }

    /** Its partitions get the new columns too. */
    public void alter(Table table) {
        call(() -> {
            client.alter_table_with_cascade(table.getDbName(), table.getTableName(), table, true);
            return table;
        });
    }

    /** The files stay. */
    public void forget(Table table) {
        call(() -> {
            client.drop_table(table.getDbName(), table.getTableName(), false);
            return table;
        });
    }

    public List<Partition> partitions(Table table) {
        return call(() -> client.get_partitions(table.getDbName(), table.getTableName(), (short) -1));
    }

    /** By their paths below the table. Those that it has stay as they are. */
    public void addPartitions(Table table, Collection<String> paths) {
        for (List<String> some : Iterables.partition(paths, PARTITIONS_PER_CALL)) {
            AddPartitionsRequest request = new AddPartitionsRequest(
                    table.getDbName(),
                    table.getTableName(),
                    some.stream().map(path -> partition(table, path)).toList(),
                    true);
            request.setNeedResult(false);
            call(() -> client.add_partitions_req(request));
        }
    }

    @Override
    public void close() {
        socket.close();
    }

    private static Partition partition(Table table, String path) {
        StorageDescriptor storage = table.getSd().deepCopy();
        storage.setLocation(table.getSd().getLocation() + "/" + path);
        return new Partition(
                List.copyOf(PartitionPaths.valuesOf(path).values()),
                table.getDbName(),
                table.getTableName(),
                0,
                0,
                storage,
                new HashMap<>());
    }

    private TSocket connect() throws TTransportException {
        Iterator<String> candidates =
                Splitter.on(',').trimResults().split(addresses).iterator();
        while (true) {
            HostAndPort address = HostAndPort.fromString(candidates.next().replaceAll("^thrift://|/$", ""))
                    .withDefaultPort(9083);
            TSocket opened = new TSocket(address.getHost(), address.getPort(), TIMEOUT_MILLIS);
            try {
                opened.open();
                return opened;
            } catch (TTransportException e) {
                if (!candidates.hasNext()) {
                    throw e;
                }
            }
        }
    }

    private <T> T call(Call<T> call) {
        try {
            return call.make();
        } catch (InvalidObjectException | InvalidOperationException e) {
            throw ErrorCode.TABLE_MISMATCH.failure(
                    "the metastore refused: " + Causes.rootMessage(e),
                    "correct the table's definition; names take letters, digits and _");
        } catch (TException | IllegalArgumentException e) {
            throw ErrorCode.METASTORE_UNREACHABLE.failure(
                    "the metastore at %s failed: %s".formatted(addresses, Causes.rootMessage(e)),
                    "check the server and its address");
        }
    }
}
