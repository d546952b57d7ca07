package dev.tailrace.plan.operator;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.tailrace.connector.operator.CaseTable;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.flink.table.catalog.ContextResolvedFunction;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.planner.functions.bridging.BridgingSqlFunction;
import org.apache.flink.table.types.logical.VarCharType;

/** A CASE with thousands of branches is mostly a table of codes. As Flink's code it would take minutes to generate. */
final class CaseTables {
    private CaseTables() {}

    /** Empty unless the call is such a CASE, on integers or text. */
    static Optional<RexNode> replace(RelOptCluster cluster, RexCall call) {
        List<RexNode> operands = call.getOperands();
        if (!call.isA(SqlKind.CASE) || !operands.get(0).isA(SqlKind.EQUALS)) {
            return Optional.empty();
        }
        RexNode value = ((RexCall) operands.get(0)).getOperands().get(0);
        Map<String, String> branches = new LinkedHashMap<>();
        for (List<RexNode> branch : Lists.partition(operands.subList(0, operands.size() - 1), 2)) {
            Optional<String> key = branch.get(0) instanceof RexCall test
                            && test.isA(SqlKind.EQUALS)
                            && test.getOperands().get(0).equals(value)
                    ? keyOf(test.getOperands().get(1), value.getType())
                    : Optional.empty();
            Optional<String> result = textOf(branch.get(1));
            if (key.isEmpty() || result.isEmpty()) {
                return Optional.empty();
            }
            branches.putIfAbsent(key.get(), result.get());
        }
        RexBuilder rex = cluster.getRexBuilder();
        RelDataType text =
                ((FlinkTypeFactory) rex.getTypeFactory()).createFieldTypeFromLogicalType(VarCharType.STRING_TYPE);
        RexNode found = rex.makeCall(
                text,
                BridgingSqlFunction.of(cluster, ContextResolvedFunction.anonymous(new CaseTable(branches))),
                List.of(rex.makeCast(text, value)));
        return Optional.of(call.clone(
                call.getType(),
                List.of(
                        rex.makeCall(SqlStdOperatorTable.IS_NOT_NULL, found),
                        rex.makeCast(rex.getTypeFactory().createTypeWithNullability(call.getType(), true), found),
                        Iterables.getLast(operands))));
    }

    /** Only where equal values are equal as text. */
    private static Optional<String> keyOf(RexNode literal, RelDataType compared) {
        boolean alike = SqlTypeUtil.isIntType(compared)
                ? SqlTypeUtil.isIntType(literal.getType())
                : SqlTypeUtil.isCharacter(compared) && SqlTypeUtil.isCharacter(literal.getType());
        return textOf(literal).filter(text -> alike);
    }

    private static Optional<String> textOf(RexNode node) {
        if (!(node instanceof RexLiteral literal) || literal.isNull()) {
            return Optional.empty();
        }
        return SqlTypeUtil.isExactNumeric(literal.getType())
                ? Optional.ofNullable(literal.getValueAs(BigDecimal.class)).map(BigDecimal::toPlainString)
                : Optional.of(literal)
                        .filter(same -> SqlTypeUtil.isCharacter(literal.getType()))
                        .map(same -> literal.getValueAs(String.class));
    }
}
