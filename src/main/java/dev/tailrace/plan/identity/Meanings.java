package dev.tailrace.plan.identity;

import com.google.common.collect.Lists;
import com.google.common.primitives.Ints;
import dev.tailrace.descriptor.PlannedTable;
import dev.tailrace.plan.operator.OwnNode;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.core.Correlate;
import org.apache.calcite.rel.core.Exchange;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Match;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.SetOp;
import org.apache.calcite.rel.core.Snapshot;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.TableFunctionScan;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.core.Uncollect;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.rel.logical.LogicalJoin;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexLocalRef;
import org.apache.calcite.rex.RexProgram;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.planner.plan.nodes.calcite.WatermarkAssigner;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalChangelogNormalize;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalDropUpdateBefore;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalGroupAggregate;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalJoin;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalMiniBatchAssigner;
import org.apache.flink.table.planner.plan.schema.TableSourceTable;
import org.apache.flink.types.RowKind;
import scala.collection.JavaConverters;

/** Works out the {@link Meaning} of a query as it was written, or of the operators that it was planned as. */
final class Meanings {
    private static final Set<SqlTypeName> TIMESTAMPS =
            Set.of(SqlTypeName.TIMESTAMP, SqlTypeName.TIMESTAMP_WITH_LOCAL_TIME_ZONE);

    private final Function<TableSourceTable, PlannedTable> tables;
    private final Function<RelNode, Object> purpose;
    private final Expressions expressions;
    private final IdentityHashMap<RelNode, Meaning> known = new IdentityHashMap<>();

    /** The purpose stands in for the parameters of a node whose kind is not described here. */
    Meanings(
            RexBuilder builder,
            ReadableConfig options,
            Function<TableSourceTable, PlannedTable> tables,
            Function<RelNode, Object> purpose) {
        this.tables = tables;
        this.purpose = purpose;
        this.expressions = new Expressions(builder, options, this::of);
    }

    /** Which data a table is, and how its rows are keyed and encoded. */
    static String describe(PlannedTable table) {
        return Digest.of(
                table.identity(), Lists.transform(table.descriptor().encodingOptions(), table::option), table.key());
    }

    Meaning of(RelNode node) {
        Meaning meaning = known.get(node);
        if (meaning == null) {
            List<Meaning> inputs = node.getInputs().stream().map(this::of).toList();
            meaning = node instanceof OwnNode own ? ofOwn(own, inputs) : of(node, inputs);
            known.put(node, meaning);
        }
        return meaning;
    }

    private Meaning of(RelNode node, List<Meaning> inputs) {
        return rowByRow(node, inputs)
                .or(() -> relational(node, inputs))
                .orElseGet(() -> Meaning.opaque(
                        Digest.of(parameters(node, inputs), Lists.transform(inputs, Meaning::whole)),
                        node.getRowType().getFieldCount()));
    }

    /** Our operators keep other state than Flink's for the same rows. */
    private Meaning ofOwn(OwnNode node, List<Meaning> inputs) {
        OwnNode.Step step = node.step();
        String kind = Digest.of(step.kind(), step.parameters());
        return step.planned()
                .map(planned -> of(planned, inputs))
                .map(rows -> new Meaning(Digest.of(kind, rows.base()), rows.conditions(), rows.columns()))
                .orElseGet(() -> Meaning.opaque(
                        Digest.of(kind, inputs.get(0).whole()),
                        node.getRowType().getFieldCount()));
    }

    private Optional<Meaning> rowByRow(RelNode node, List<Meaning> inputs) {
        if (inputs.size() != 1) {
            return Optional.empty();
        }
        Meaning input = inputs.get(0);
        if (node instanceof Project project) {
            return Optional.of(input.select(expressions.describe(project.getProjects(), input)));
        }
        if (node instanceof Filter filter) {
            return Optional.of(input.where(expressions.conditions(filter.getCondition(), input)));
        }
        if (node instanceof Calc calc) {
            RexProgram program = calc.getProgram();
            RexLocalRef condition = program.getCondition();
            return Optional.of(input.where(
                            expressions.conditions(condition == null ? null : program.expandLocalRef(condition), input))
                    .select(expressions.describe(program.expandList(program.getProjectList()), input)));
        }
        if (node instanceof WatermarkAssigner time) {
            return Optional.of(input.where(List.of(Digest.of(
                    "watermark",
                    input.columns().get(time.rowtimeFieldIndex()),
                    expressions.describe(time.watermarkExpr(), input)))));
        }
        boolean onlyMovesRows = node instanceof Exchange
                || node instanceof StreamPhysicalMiniBatchAssigner
                || node instanceof StreamPhysicalDropUpdateBefore;
        return Optional.of(input).filter(same -> onlyMovesRows);
    }

    private Optional<Meaning> relational(RelNode node, List<Meaning> inputs) {
        if (node instanceof TableScan && node.getTable() instanceof TableSourceTable table) {
            return Optional.of(scan(table));
        }
        if (node instanceof LogicalJoin || node instanceof StreamPhysicalJoin) {
            return Optional.of(join((Join) node, inputs.get(0), inputs.get(1)));
        }
        if (node instanceof Aggregate group) {
            return Optional.of(aggregate(
                    inputs.get(0), group.getGroupSet().asList(), group.getGroupSets(), group.getAggCallList()));
        }
        if (node instanceof StreamPhysicalGroupAggregate group) {
            return Optional.of(aggregate(
                    inputs.get(0),
                    Ints.asList(group.grouping()),
                    List.of(),
                    JavaConverters.seqAsJavaList(group.aggCalls())));
        }
        if (node instanceof StreamPhysicalChangelogNormalize latest) {
            Meaning input = inputs.get(0);
            return Optional.of(new Meaning(
                            Digest.of("latest", input.rows(), input.columnsAt(Ints.asList(latest.uniqueKeys()))),
                            input.columns())
                    .where(expressions.conditions(latest.filterCondition(), input)));
        }
        return Optional.empty();
    }

    private Meaning scan(TableSourceTable source) {
        PlannedTable table = tables.apply(source);
        boolean appended = source.tableSource() instanceof ScanTableSource scanned
                && scanned.getChangelogMode().containsOnly(RowKind.INSERT);
        String zone = table.descriptor()
                .timestampZone(table, expressions.zone())
                .map(id -> id.normalized().getId())
                .orElse("");
        return new Meaning(
                Digest.of("table", describe(table), appended),
                source.getRowType().getFieldList().stream()
                        .map(field -> Digest.of(
                                storedName(table, field.getName()),
                                Expressions.describe(field.getType()),
                                TIMESTAMPS.contains(field.getType().getSqlTypeName()) ? zone : ""))
                        .toList());
    }

    /** A metadata column is known by its key. */
    static String storedName(PlannedTable table, String column) {
        return table.schema().getColumn(column).orElse(null) instanceof Column.MetadataColumn metadata
                ? "metadata " + metadata.getMetadataKey().orElse(column)
                : column;
    }

    private Meaning join(Join join, Meaning left, Meaning right) {
        Meaning pairs = new Meaning(
                Digest.of(left.rows(), right.rows()),
                Stream.concat(
                                left.columns().stream().map(column -> Digest.of("left", column)),
                                right.columns().stream().map(column -> Digest.of("right", column)))
                        .toList());
        return new Meaning(
                Digest.of(
                        "join",
                        join.getJoinType(),
                        pairs.where(expressions.conditions(join.getCondition(), pairs))
                                .rows()),
                pairs.columns().subList(0, join.getRowType().getFieldCount()));
    }

    private Meaning aggregate(Meaning input, List<Integer> key, List<ImmutableBitSet> sets, List<AggregateCall> calls) {
        return new Meaning(
                Digest.of("group", input.rows(), input.columnsAt(key), Lists.transform(sets, input::columnsAt)),
                Stream.concat(
                                input.columnsAt(key).stream(),
                                calls.stream().map(call -> expressions.describe(call, input)))
                        .toList());
    }

    /** Of the nodes whose rows may depend on every column of their inputs. */
    private Object parameters(RelNode node, List<Meaning> inputs) {
        if (node instanceof SetOp set) {
            return List.of(set.kind, set.all);
        }
        if (node instanceof Values values) {
            Meaning none = new Meaning("", List.of());
            return List.of("values", Lists.transform(values.getTuples(), row -> expressions.describe(row, none)));
        }
        if (node instanceof Sort sort) {
            Meaning input = inputs.get(0);
            return List.of(
                    "order",
                    Expressions.describe(sort.getCollation(), input),
                    expressions.describe(sort.offset, input),
                    expressions.describe(sort.fetch, input));
        }
        if (node instanceof Correlate lateral) {
            return List.of("lateral", lateral.getJoinType());
        }
        if (node instanceof Uncollect unnest) {
            return List.of("unnest", unnest.withOrdinality);
        }
        if (node instanceof Snapshot asOf) {
            return List.of("as of", expressions.describe(asOf.getPeriod(), inputs.get(0)));
        }
        if (node instanceof TableFunctionScan function) {
            Meaning arguments = new Meaning(
                    "",
                    inputs.stream().flatMap(input -> input.columns().stream()).toList());
            return List.of("function", expressions.describe(function.getCall(), arguments));
        }
        return node instanceof Match match ? pattern(match, inputs.get(0)) : purpose.apply(node);
    }

    private Object pattern(Match match, Meaning input) {
        return List.of(
                "match",
                input.columnsAt(match.getPartitionKeys()),
                Expressions.describe(match.getOrderKeys(), input),
                expressions.describe(match.getPattern(), input),
                List.copyOf(match.getPatternDefinitions().keySet()),
                expressions.describe(List.copyOf(match.getPatternDefinitions().values()), input),
                expressions.describe(List.copyOf(match.getMeasures().values()), input),
                expressions.describe(match.getAfter(), input),
                expressions.describe(match.getInterval(), input));
    }
}
