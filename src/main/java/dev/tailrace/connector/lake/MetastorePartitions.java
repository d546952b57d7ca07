package dev.tailrace.connector.lake;

import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.hadoop.hive.metastore.api.Table;

/** Registers a table's partitions in its metastore, if it has one. */
public final class MetastorePartitions {
    private final Optional<String> address;
    private final Function<Metastore, List<Table>> entries;
    private final Set<String> registered = new HashSet<>();

    /** {@code entries} finds or creates the table's entries. */
    public MetastorePartitions(Optional<String> address, Function<Metastore, List<Table>> entries) {
        this.address = address;
        this.entries = entries;
    }

    /** Even with none, this sees to the table's entries. */
    public void register(Collection<String> partitions) {
        if (address.isEmpty()) {
            return;
        }
        List<String> unknown = unknownOf(partitions);
        try (Metastore metastore = new Metastore(address.get())) {
            entries.apply(metastore).forEach(entry -> metastore.addPartitions(entry, unknown));
        }
        registered.addAll(unknown);
    }

    /** Asks the metastore only if one is new, so that a stream seldom depends on it. */
    public void registerNew(Collection<String> partitions) {
        if (!unknownOf(partitions).isEmpty()) {
            register(partitions);
        }
    }

    private List<String> unknownOf(Collection<String> partitions) {
        return partitions.stream()
                .filter(partition -> !partition.isEmpty() && !registered.contains(partition))
                .distinct()
                .toList();
    }
}
