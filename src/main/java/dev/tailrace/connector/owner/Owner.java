package dev.tailrace.connector.owner;

import com.github.shyiko.mysql.binlog.GtidSet;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A pipeline, by what it is. No host name is part of that.
 *
 * @param sources the captured table, or else the other inputs
 * @param server the captured table's; null if there is none
 */
public record Owner(
        String name, List<String> sources, @Nullable Server server) implements Serializable {
    /**
     * A MySQL server.
     *
     * @param executed its GTID set when it was asked; empty without GTIDs
     */
    public record Server(String uuid, String executed) implements Serializable {
        /** A replica has all that the earlier server had, and another shard has not. */
        boolean continues(Server earlier) {
            return uuid.equals(earlier.uuid)
                    || (!earlier.executed.isEmpty()
                            && new GtidSet(earlier.executed).isContainedWithin(new GtidSet(executed)));
        }
    }

    boolean continues(Owner earlier) {
        return name.equals(earlier.name)
                && readsTheSameAs(earlier)
                && (server == null || earlier.server == null || server.continues(earlier.server));
    }

    /** A script may gain or lose an input. */
    boolean readsTheSameAs(Owner other) {
        return sources.containsAll(other.sources) || other.sources.containsAll(sources);
    }

    @Override
    public String toString() {
        return "the pipeline " + name
                + (sources.isEmpty() ? "" : ", which reads " + String.join(" and ", sources))
                + (server == null ? "" : " on the MySQL server " + server.uuid);
    }
}
