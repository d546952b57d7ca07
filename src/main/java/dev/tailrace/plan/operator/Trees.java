package dev.tailrace.plan.operator;

import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexSubQuery;

/** Steps down a query as it was written. */
public final class Trees {
    private Trees() {}

    /** The node on changed inputs, and with changed subqueries in its expressions. It stays the same if they do. */
    public static RelNode withChildren(RelNode node, UnaryOperator<RelNode> change) {
        List<RelNode> inputs = node.getInputs().stream().map(change).toList();
        return (inputs.equals(node.getInputs()) ? node : node.copy(node.getTraitSet(), inputs))
                .accept(new RexShuttle() {
                    @Override
                    public RexNode visitSubQuery(RexSubQuery subquery) {
                        RelNode query = change.apply(subquery.rel);
                        return query.equals(subquery.rel) ? subquery : subquery.clone(query);
                    }
                });
    }
}
