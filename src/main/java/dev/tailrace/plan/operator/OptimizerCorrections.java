package dev.tailrace.plan.operator;

import java.util.List;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.rules.CoreRules;
import org.apache.calcite.tools.RuleSets;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.planner.calcite.CalciteConfigBuilder;
import org.apache.flink.table.planner.plan.optimize.program.FlinkBatchProgram;
import org.apache.flink.table.planner.plan.optimize.program.FlinkChainedProgram;
import org.apache.flink.table.planner.plan.optimize.program.FlinkOptimizeContext;
import org.apache.flink.table.planner.plan.optimize.program.FlinkRuleSetProgram;
import org.apache.flink.table.planner.plan.optimize.program.FlinkStreamProgram;
import org.apache.flink.table.planner.plan.optimize.program.StreamOptimizeContext;
import org.apache.flink.table.planner.plan.rules.logical.FlinkAggregateJoinTransposeRule;

/** Steps of our own in Flink's optimizer, where it would otherwise change what a query means, or waste work. */
public final class OptimizerCorrections {
    /** Flink's rule also drops unused columns before EXCEPT ALL and INTERSECT ALL, which then compare too few. */
    private static final RelOptRule PROJECT_BELOW_UNION = CoreRules.PROJECT_SET_OP_TRANSPOSE
            .config
            .withOperandSupplier(project -> project.operand(LogicalProject.class)
                    .oneInput(union -> union.operand(Union.class).anyInputs()))
            .withDescription("ProjectBelowUnion")
            .toRule();

    private OptimizerCorrections() {}

    public static void addToStreaming(TableConfig config) {
        FlinkChainedProgram<StreamOptimizeContext> steps = corrected(FlinkStreamProgram.buildProgram(config));
        steps.addBefore(FlinkStreamProgram.PHYSICAL_REWRITE(), "updating_ranks", new UpdatingRanks());
        replace(
                steps,
                FlinkStreamProgram.LOGICAL(),
                FlinkAggregateJoinTransposeRule.EXTENDED,
                new AggregateBelowJoin());
        config.setPlannerConfig(
                new CalciteConfigBuilder().replaceStreamProgram(steps).build());
    }

    public static void addToBatch(TableConfig config) {
        config.setPlannerConfig(new CalciteConfigBuilder()
                .replaceBatchProgram(corrected(FlinkBatchProgram.buildProgram(config)))
                .build());
    }

    /** The steps have the same names in both modes. */
    private static <C extends FlinkOptimizeContext> FlinkChainedProgram<C> corrected(FlinkChainedProgram<C> steps) {
        steps.addFirst("grouping_sets_in_subqueries", new GroupingSetsInSubqueries<>());
        steps.addFirst("hide_long_expressions", LongExpressions.hide());
        steps.addLast("reveal_long_expressions", LongExpressions.reveal());
        for (String step : List.of(FlinkStreamProgram.PROJECT_REWRITE(), FlinkStreamProgram.LOGICAL())) {
            replace(steps, step, CoreRules.PROJECT_SET_OP_TRANSPOSE, PROJECT_BELOW_UNION);
        }
        return steps;
    }

    private static void replace(FlinkChainedProgram<?> steps, String step, RelOptRule stock, RelOptRule own) {
        FlinkRuleSetProgram<?> rules = steps.getFlinkRuleSetProgram(step).get();
        rules.remove(RuleSets.ofList(stock));
        rules.add(RuleSets.ofList(own));
    }
}
