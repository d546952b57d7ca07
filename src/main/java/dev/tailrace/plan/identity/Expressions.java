package dev.tailrace.plan.identity;

import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelCollation;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexPatternFieldRef;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.rex.RexWindow;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.util.NlsString;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.api.config.ExecutionConfigOptions;
import org.apache.flink.table.planner.utils.TableConfigUtils;
import org.jspecify.annotations.Nullable;

/** Describes a scalar expression by what it computes from its input's columns. */
final class Expressions {
    /** These read the session's zone although none of their arguments is an instant. */
    private static final Set<String> ZONED_FUNCTIONS =
            Set.of("CURRENT_DATE", "CURRENT_TIME", "LOCALTIME", "LOCALTIMESTAMP", "FROM_UNIXTIME", "UNIX_TIMESTAMP");

    private final RexBuilder builder;
    private final ZoneId zone;
    private final boolean legacyCasts;
    private final Function<RelNode, Meaning> subqueries;

    Expressions(RexBuilder builder, ReadableConfig options, Function<RelNode, Meaning> subqueries) {
        this.builder = builder;
        this.zone = TableConfigUtils.getLocalTimeZone(options).normalized();
        this.legacyCasts = options.get(ExecutionConfigOptions.TABLE_EXEC_LEGACY_CAST_BEHAVIOUR)
                .isEnabled();
        this.subqueries = subqueries;
    }

    ZoneId zone() {
        return zone;
    }

    static String describe(RelDataType type) {
        List<Object> members = new ArrayList<>();
        if (type.isStruct()) {
            type.getFieldList().forEach(field -> members.add(List.of(field.getName(), describe(field.getType()))));
        }
        Stream.of(type.getComponentType(), type.getKeyType(), type.getValueType())
                .filter(Objects::nonNull)
                .forEach(member -> members.add(describe(member)));
        return Digest.of(type.getSqlTypeName(), type.getPrecision(), type.getScale(), type.isNullable(), members);
    }

    List<String> describe(List<? extends RexNode> expressions, Meaning input) {
        return expressions.stream()
                .map(expression -> describe(expression, input))
                .toList();
    }

    /** The terms of a conjunction, in no order of theirs. */
    SortedSet<String> conditions(@Nullable RexNode condition, Meaning input) {
        return new TreeSet<>(describe(RelOptUtil.conjunctions(condition), input));
    }

    String describe(@Nullable RexNode expression, Meaning input) {
        if (expression instanceof RexPatternFieldRef field) {
            return Digest.of("matched", field.getAlpha(), input.columns().get(field.getIndex()));
        }
        if (expression instanceof RexInputRef column) {
            return input.columns().get(column.getIndex());
        }
        if (expression instanceof RexLiteral literal) {
            return Digest.of(
                    "constant",
                    describe(literal.getType()),
                    literal.isNull()
                            ? List.of()
                            : literal.getValue() instanceof NlsString text ? text.getValue() : literal.getValue4());
        }
        if (expression instanceof RexFieldAccess member) {
            return Digest.of("member", member.getField().getName(), describe(member.getReferenceExpr(), input));
        }
        if (expression instanceof RexCall call) {
            return call.getKind() == SqlKind.SEARCH
                    ? describe(RexUtil.expandSearch(builder, null, call), input)
                    : call(call, input);
        }
        // A correlation variable's number depends on what was planned before it.
        return expression == null ? "none" : expression.getKind().name();
    }

    String describe(AggregateCall call, Meaning input) {
        return Digest.of(
                "aggregate",
                call.getAggregation().getName().toUpperCase(Locale.ROOT),
                call.isDistinct(),
                input.columnsAt(call.getArgList()),
                call.hasFilter() ? input.columns().get(call.filterArg) : "all");
    }

    static List<String> describe(RelCollation order, Meaning input) {
        return order.getFieldCollations().stream()
                .map(key -> Digest.of(input.columns().get(key.getFieldIndex()), key.direction, key.nullDirection))
                .toList();
    }

    private String call(RexCall call, Meaning input) {
        String name = call.getOperator().getName().toUpperCase(Locale.ROOT);
        List<Object> parts = new ArrayList<>(List.of(name, describe(call.getOperands(), input)));
        if (name.endsWith("CAST")) {
            parts.add(List.of(describe(call.getType()), legacyCasts));
        }
        if (ZONED_FUNCTIONS.contains(name) || convertsInstants(call)) {
            parts.add(zone.getId());
        }
        if (call instanceof RexSubQuery subquery) {
            // It may name any column of the outer row.
            parts.add(List.of(subqueries.apply(subquery.rel).whole(), input.columns()));
        } else if (call instanceof RexOver over) {
            parts.add(List.of(input.rows(), over.isDistinct(), window(over.getWindow(), input)));
        }
        return Digest.of(parts);
    }

    private String window(RexWindow window, Meaning input) {
        return Digest.of(
                describe(window.partitionKeys, input),
                window.orderKeys.stream()
                        .map(key -> List.of(describe(key.left, input), key.getDirection(), key.getNullDirection()))
                        .toList(),
                window.isRows(),
                Stream.of(window.getLowerBound(), window.getUpperBound())
                        .map(bound ->
                                List.of(bound.isPreceding(), bound.isFollowing(), describe(bound.getOffset(), input)))
                        .toList());
    }

    private static boolean convertsInstants(RexCall call) {
        return !call.getOperands().isEmpty()
                && (hasInstant(call.getType())
                        || call.getOperands().stream().map(RexNode::getType).anyMatch(Expressions::hasInstant));
    }

    private static boolean hasInstant(@Nullable RelDataType type) {
        return type != null
                && (type.getSqlTypeName() == SqlTypeName.TIMESTAMP_WITH_LOCAL_TIME_ZONE
                        || (type.isStruct()
                                && type.getFieldList().stream().anyMatch(field -> hasInstant(field.getType())))
                        || hasInstant(type.getComponentType())
                        || hasInstant(type.getKeyType())
                        || hasInstant(type.getValueType()));
    }
}
