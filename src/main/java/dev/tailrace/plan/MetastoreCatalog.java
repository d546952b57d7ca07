package dev.tailrace.plan;

import dev.tailrace.connector.hive.HiveTable;
import dev.tailrace.connector.hive.UndeclaredTables;
import dev.tailrace.connector.lake.Metastore;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.table.api.config.TableConfigOptions;
import org.apache.flink.table.catalog.CatalogDatabaseImpl;
import org.apache.flink.table.catalog.GenericInMemoryCatalog;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.exceptions.DatabaseAlreadyExistException;
import org.apache.flink.table.catalog.exceptions.DatabaseNotExistException;
import org.apache.flink.table.catalog.exceptions.TableAlreadyExistException;
import org.apache.hadoop.hive.metastore.api.Table;

/** The script's own tables, and behind them those of the metastore. It is asked only for names that a query misses. */
final class MetastoreCatalog extends GenericInMemoryCatalog {
    private final Optional<String> address;
    private final Set<String> asked = new HashSet<>();
    private boolean asksMetastore;

    MetastoreCatalog(Optional<String> address) {
        super(
                TableConfigOptions.TABLE_CATALOG_NAME.defaultValue(),
                TableConfigOptions.TABLE_DATABASE_NAME.defaultValue());
        this.address = address;
    }

    void setAsksMetastore(boolean enabled) {
        asksMetastore = enabled && address.isPresent();
    }

    /** Drops the metastore's entry of a table, and leaves its files. */
    void forget(ObjectIdentifier table) {

        address.ifPresent(known -> {
            try (Metastore metastore = new Metastore(known)) {
                metastore
                        .table(HiveTable.databaseOf(table.toObjectPath()), table.getObjectName())
                        .ifPresent(metastore::forget);
            }
        });
    }

    @Override
    public boolean databaseExists(String name) {
        if (asksMetastore && !super.databaseExists(name) && asked.add(name)) {
            try (Metastore metastore = new Metastore(address.orElseThrow())) {
                if (metastore.hasDatabase(name)) {
                    createDatabase(name, new CatalogDatabaseImpl(Map.of(), null), true);
                }
            } catch (DatabaseAlreadyExistException e) {
                throw new IllegalStateException(e);
            }
        }
        return super.databaseExists(name);
    }

    @Override
    public boolean tableExists(ObjectPath path) {
        if (asksMetastore
                && !super.tableExists(path)
                && databaseExists(path.getDatabaseName())
                && asked.add(path.getFullName())) {
            try (Metastore metastore = new Metastore(address.orElseThrow())) {
                Optional<Table> entry = metastore.table(HiveTable.databaseOf(path), path.getObjectName());
                if (entry.isPresent()) {
                    createTable(path, UndeclaredTables.define(entry.get(), metastore), true);
                }
            } catch (TableAlreadyExistException | DatabaseNotExistException e) {
                throw new IllegalStateException(e);
            }
        }
        return super.tableExists(path);
    }
}
