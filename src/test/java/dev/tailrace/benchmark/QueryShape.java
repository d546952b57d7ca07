package dev.tailrace.benchmark;

import java.util.function.Supplier;

/** The queries of the benchmark. */
enum QueryShape {
    THREE_TABLES,
    NO_JOIN,
    MANY_GROUPS,
    DISTINCT_ABOVE_JOIN,
    WIDE_JOIN,
    COUPONS_JSON,
    COUPONS_CHANGELOG;

    Totals on(Stage stage, Supplier<Orders> orders, int messages, long seed) {
        return switch (this) {
            case THREE_TABLES -> orders.get().threeTables();
            case NO_JOIN -> orders.get().noJoin();
            case MANY_GROUPS -> orders.get().manyGroups();
            case DISTINCT_ABOVE_JOIN -> orders.get().distinctAboveJoin();
            case WIDE_JOIN -> orders.get().wideJoin();
            case COUPONS_JSON, COUPONS_CHANGELOG ->
                CouponSales.byShop(stage, messages, this == COUPONS_CHANGELOG, seed);
        };
    }
}
