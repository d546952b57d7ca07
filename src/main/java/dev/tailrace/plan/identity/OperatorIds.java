package dev.tailrace.plan.identity;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Multiset;
import com.google.common.collect.SetMultimap;
import dev.tailrace.descriptor.PlannedTable;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rex.RexBuilder;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.streaming.api.transformations.KeyedMultipleInputTransformation;
import org.apache.flink.streaming.api.transformations.OneInputTransformation;
import org.apache.flink.streaming.api.transformations.TwoInputTransformation;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.planner.plan.nodes.calcite.Sink;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalRel;
import org.apache.flink.table.planner.plan.schema.TableSourceTable;
import org.apache.flink.table.planner.plan.utils.ChangelogPlanUtils;

/**
 * Gives every operator an id that says what its state is for, so that it is found again whatever else the job holds.
 *
 * <ul>
 *   <li>A source's says only which table it reads.
 *   <li>A sink's has three parts: its output and which rows that gets; the names of its columns; and their meaning.
 *   <li>Any other's describes the rows that it takes in and gives out.
 * </ul>
 */
public final class OperatorIds {
    /** How the planner's tables are described. */
    public interface Catalog {
        PlannedTable source(TableSourceTable table);

        PlannedTable sink(Sink sink);
    }

    private final Catalog catalog;
    private final Meanings operators;

    /** The meanings of the queries, by the output that they write. */
    private final ListMultimap<List<String>, Meaning> queries = ArrayListMultimap.create();

    /** The results that each node works for. */
    private final SetMultimap<RelNode, String> served = Multimaps.newSetMultimap(new IdentityHashMap<>(), TreeSet::new);

    private final Map<String, String> results = new TreeMap<>();
    private final SortedSet<String> all = new TreeSet<>();
    private final SortedSet<String> required = new TreeSet<>();

    /** The inserts are as they were written, before the optimizer has had its say. */
    public OperatorIds(List<RelNode> inserts, Catalog catalog, ReadableConfig options) {
        RexBuilder builder = inserts.get(0).getCluster().getRexBuilder();
        this.catalog = catalog;
        this.operators = new Meanings(builder, options, catalog::source, served::get);
        Meanings written = new Meanings(builder, options, catalog::source, RelNode::getRelTypeName);
        for (RelNode insert : inserts) {
            queries.put(catalog.sink((Sink) insert).identity(), written.of(insert.getInput(0)));
        }
    }

    public StateIdentity assign(List<TranslatedNode> nodes, Version1Ids version1) {
        nodes.stream()
                .map(TranslatedNode::node)
                .filter(Sink.class::isInstance)
                .forEach(sink -> serve(sink, result((Sink) sink)));
        Multiset<String> taken = HashMultiset.create();
        // Twins are numbered by what they serve, which the order of the statements does not change.
        List<TranslatedNode> ordered = nodes.stream()
                .sorted(Comparator.comparing((TranslatedNode step) -> Digest.of(served.get(step.node())))
                        .thenComparing(step -> Lists.transform(
                                        step.node().getInputs(),
                                        input -> operators.of(input).whole())
                                .toString()))
                .toList();
        for (TranslatedNode step : ordered) {
            String purpose = purposeOf(step.node());
            for (int place = 0; place < step.operators().size(); place++) {
                Transformation<?> operator = step.operators().get(place);
                boolean isOutput = place == 0 && step.node() instanceof Sink;
                String role = isOutput
                        ? "output"
                        : operator.getInputs().isEmpty() ? "reader" : isKeyed(operator) ? "state" : "step" + place;
                String id = "%s-%s-%d".formatted(purpose, role, taken.add(purpose + role, 1));
                operator.setUid(id);
                all.add(id);
                if (!role.startsWith("step")) {
                    required.add(id);
                }
                if (isOutput) {
                    results.put(id, catalog.sink((Sink) step.node()).name());
                }
            }
        }
        return new StateIdentity(
                Digest.of(results.keySet()), all, required, results, version1.fingerprint(), version1.inOrder());
    }

    private void serve(RelNode node, String result) {
        if (served.put(node, result)) {
            node.getInputs().forEach(input -> serve(input, result));
        }
    }

    private String result(Sink sink) {
        PlannedTable table = catalog.sink(sink);
        List<String> columns = table.schema().getColumns().stream()
                .filter(Column::isPersisted)
                .map(column -> Meanings.storedName(table, column.getName()))
                .toList();
        List<Meaning> written = queries.get(table.identity());
        return "result-%s-%s-%s"
                .formatted(
                        Digest.of(
                                Meanings.describe(table),
                                written.stream().map(Meaning::rows).sorted().toList()),
                        Digest.of(columns.stream().sorted().toList()),
                        Digest.of(
                                columns,
                                written.stream().map(Meaning::whole).sorted().toList()));
    }

    private String purposeOf(RelNode node) {
        if (node instanceof Sink sink) {
            return result(sink);
        }
        if (node instanceof TableScan && node.getTable() instanceof TableSourceTable source) {
            PlannedTable table = catalog.source(source);
            return table.isCaptured()
                    ? "capture-" + Digest.of(table.identity())
                    : "source-" + Digest.of(Meanings.describe(table));
        }
        List<List<Object>> inputs = node.getInputs().stream()
                .map(input -> List.<Object>of(
                        operators.of(input).whole(),
                        Lists.transform(
                                input.getRowType().getFieldList(), field -> Expressions.describe(field.getType())),
                        ChangelogPlanUtils.isInsertOnly((StreamPhysicalRel) input)))
                .toList();
        return "operator-" + Digest.of(operators.of(node).whole(), inputs);
    }

    private static boolean isKeyed(Transformation<?> operator) {
        return (operator instanceof OneInputTransformation<?, ?> one && one.getStateKeySelector() != null)
                || (operator instanceof TwoInputTransformation<?, ?, ?> two && two.getStateKeySelector1() != null)
                || operator instanceof KeyedMultipleInputTransformation;
    }
}
