package dev.tailrace.plan.identity;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Maps;
import dev.tailrace.checkpoint.SavedState;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * Which saved state a plan can go on from.
 *
 * @param fingerprint the same for two plans whose results mean the same
 * @param operators the ids of all of the plan's
 * @param required those that would give wrong results if they started empty
 * @param results the names of the sink tables, by the ids of their outputs
 * @param version1Order the ids of the operators that format version 1 numbered, in its order
 */
public record StateIdentity(
        String fingerprint,
        Set<String> operators,
        Set<String> required,
        Map<String, String> results,
        String version1Fingerprint,
        List<String> version1Order) {
    /** Flink names a sink's committers after its writer. */
    private static final Pattern COMMITTER =
            Pattern.compile("^Sink Committer: |^Sink (?=result-|\\p{XDigit}{16}-)| Global Committer$");

    public boolean isOf(String storedFingerprint) {
        return storedFingerprint.equals(fingerprint) || storedFingerprint.equals(version1Fingerprint);
    }

    /** An operator that kept nothing may come and go. */
    public boolean fits(SavedState state) {
        Map<String, String> renames = renamesFor(state);
        Function<String, String> current = id -> writerOf(renames.getOrDefault(id, id));
        Set<String> saved = state.operators().keySet().stream().map(current).collect(toSet());
        return saved.containsAll(required)
                && saved.stream().filter(id -> id.contains("-output-")).allMatch(results::containsKey)
                && Maps.filterValues(state.operators(), hasState -> hasState).keySet().stream()
                        .map(current)
                        .allMatch(operators::contains);
    }

    /** The sink tables whose results that state does not hold. */
    public List<String> resultsNotIn(SavedState state) {
        return isVersion1(state)
                ? List.of()
                : List.copyOf(Maps.filterKeys(results, id -> !state.operators().containsKey(id))
                        .values());
    }

    /** Today's id for each that format version 1 gave to this plan's operators. Empty for any other state. */
    public Map<String, String> renamesFor(SavedState state) {
        // A shuffle that was added since has a number too, so only the order of the numbers counts.
        List<String> numbered = state.operators().keySet().stream()
                .filter(id -> id.startsWith(version1Fingerprint + "-"))
                .sorted(Comparator.comparingInt(id -> Integer.parseInt(id.substring(id.indexOf('-') + 1))))
                .toList();
        if (numbered.size() != version1Order.size()) {
            return Map.of();
        }
        Map<String, String> renames = new HashMap<>();
        for (String id : state.operators().keySet()) {
            int place = numbered.indexOf(writerOf(id));
            if (place >= 0) {
                renames.put(id, id.replace(numbered.get(place), version1Order.get(place)));
            }
        }
        return renames;
    }

    private static boolean isVersion1(SavedState state) {
        return state.operators().keySet().stream().noneMatch(id -> id.startsWith("result-"));
    }

    private static String writerOf(String id) {
        return COMMITTER.matcher(id).replaceFirst("");
    }
}
