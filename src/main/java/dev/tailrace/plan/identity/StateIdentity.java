package dev.tailrace.plan.identity;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.tailrace.checkpoint.SavedState;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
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

    private static final Pattern OUTPUT = Pattern.compile("result-(?<rows>\\w+)-(?<names>\\w+)-\\w+-output-\\d+");

    public boolean isOf(String storedFingerprint) {
        return storedFingerprint.equals(fingerprint) || storedFingerprint.equals(version1Fingerprint);
    }

    /** An operator that kept nothing may come and go. Whether {@link #withOtherColumns} can be, the caller decides. */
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

    /** The sink tables that got the same rows in that state, with more, fewer or otherwise named columns. */
    public List<String> withOtherColumns(SavedState state) {
        return reshapedOutputs(state).values().stream().map(results::get).toList();
    }

    /** Today's id for each operator that has another in that state. */
    public Map<String, String> renamesFor(SavedState state) {
        Map<String, String> writers = isVersion1(state) ? version1Operators(state) : reshapedOutputs(state);
        Map<String, String> renames = new HashMap<>();
        for (String id : state.operators().keySet()) {
            String today = writers.get(writerOf(id));
            if (today != null) {
                renames.put(id, id.replace(writerOf(id), today));
            }
        }
        return renames;
    }

    private Map<String, String> reshapedOutputs(SavedState state) {
        Map<String, String> outputs = new HashMap<>();
        for (String saved : Sets.difference(state.operators().keySet(), results.keySet())) {
            Matcher old = OUTPUT.matcher(saved);
            for (String planned :
                    Sets.difference(results.keySet(), state.operators().keySet())) {
                Matcher next = OUTPUT.matcher(planned);
                if (old.matches()
                        && next.matches()
                        && old.group("rows").equals(next.group("rows"))
                        && !old.group("names").equals(next.group("names"))) {
                    outputs.put(saved, planned);
                }
            }
        }
        return outputs;
    }

    private Map<String, String> version1Operators(SavedState state) {
        // A shuffle that was added since has a number too, so only the order of the numbers counts.
        List<String> numbered = state.operators().keySet().stream()
                .filter(id -> id.startsWith(version1Fingerprint + "-"))
                .sorted(Comparator.comparingInt(id -> Integer.parseInt(id.substring(id.indexOf('-') + 1))))
                .toList();
        return numbered.size() == version1Order.size()
                ? Maps.toMap(numbered, id -> version1Order.get(numbered.indexOf(id)))
                : Map.of();
    }

    private static boolean isVersion1(SavedState state) {
        return state.operators().keySet().stream().noneMatch(id -> id.startsWith("result-"));
    }

    private static String writerOf(String id) {
        return COMMITTER.matcher(id).replaceFirst("");
    }
}
