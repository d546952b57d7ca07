package dev.tailrace.plan.operator;

import org.apache.calcite.tools.RuleSets;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.planner.calcite.CalciteConfigBuilder;
import org.apache.flink.table.planner.plan.optimize.program.FlinkChainedProgram;
import org.apache.flink.table.planner.plan.optimize.program.FlinkRuleSetProgram;
import org.apache.flink.table.planner.plan.optimize.program.FlinkStreamProgram;
import org.apache.flink.table.planner.plan.optimize.program.StreamOptimizeContext;
import org.apache.flink.table.planner.plan.rules.logical.FlinkAggregateJoinTransposeRule;

/** Steps of our own in Flink's optimizer, where it would otherwise change what a query means, or waste work. */
public final class OptimizerCorrections {
    private OptimizerCorrections() {}

    public static void addTo(TableConfig config) {
        FlinkChainedProgram<StreamOptimizeContext> steps = FlinkStreamProgram.buildProgram(config);
        steps.addFirst("grouping_sets_in_subqueries", new GroupingSetsInSubqueries());
        steps.addBefore(FlinkStreamProgram.PHYSICAL_REWRITE(), "updating_ranks", new UpdatingRanks());
        FlinkRuleSetProgram<StreamOptimizeContext> logical =
                steps.getFlinkRuleSetProgram(FlinkStreamProgram.LOGICAL()).get();
        logical.remove(RuleSets.ofList(FlinkAggregateJoinTransposeRule.EXTENDED));
        logical.add(RuleSets.ofList(new AggregateBelowJoin()));
        config.setPlannerConfig(
                new CalciteConfigBuilder().replaceStreamProgram(steps).build());
    }
}
