package dev.tailrace.benchmark;

import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Three keyed changelogs: customers, products with skewed sales, and orders, of which earlier ones are updated and deleted as new ones come. */
final class Orders {
    private static final int REGIONS = 20;
    private static final int CATEGORIES = 50;
    private static final int PRODUCTS = 2_000;
    private static final int POPULAR = 5;
    private static final int DAYS = 365;
    private static final double CHANGES_PER_ORDER = 0.58;

    private final Stage stage;
    private final Random random;
    private final int[] regions;
    private final int[] categories;

    /** By order. A deleted one has no cents. */
    private final int[] customers;

    private final int[] products;
    private final int[] cents;
    /** By order, the earlier one that changed right after it was placed, or -1. */
    private final int[] changed;

    private int messages;

    /** Writes at least so many messages. */
    Orders(Stage stage, int leastMessages, long seed) {
        int count = (int) (leastMessages / (1 + CHANGES_PER_ORDER));
        this.stage = stage;
        this.random = new Random(seed);
        this.regions =
                random.ints(Math.max(100, leastMessages / 55), 0, REGIONS).toArray();
        this.categories = random.ints(PRODUCTS, 0, CATEGORIES).toArray();
        this.customers = new int[count];
        this.products = new int[count];
        this.cents = new int[count];
        this.changed = new int[count];
        Arrays.fill(changed, -1);
        Stream.of("customers", "products", "orders")
                .forEach(topic -> stage.kafka().create(topic, 2));
        Totals.write(
                stage, IntStream.range(0, regions.length).mapToObj(id -> message("customers", id, null, customer(id))));
        Totals.write(stage, IntStream.range(0, PRODUCTS).mapToObj(id -> message("products", id, null, product(id))));
        Totals.write(stage, IntStream.range(0, count).boxed().flatMap(this::place));
    }

    Totals threeTables() {
        return totals(
                "orders BIGINT, cents BIGINT",
                "SELECT c.region * 100 + p.category, COUNT(*), SUM(o.cents) FROM orders o JOIN customers c ON o.customer = c.id JOIN products p ON o.product = p.id GROUP BY c.region, p.category",
                () -> sums(id -> regions[customers[id]] * 100 + categories[products[id]], REGIONS * 100));
    }

    Totals noJoin() {
        return totals(
                "largest BIGINT, customers BIGINT",
                "SELECT `day`, MAX(cents), COUNT(DISTINCT customer) FROM orders GROUP BY `day`",
                () -> extremes(this::day, Math::max));
    }

    Totals manyGroups() {
        return totals(
                "orders BIGINT, cents BIGINT",
                "SELECT c.id * 100 + c.region, COUNT(*), SUM(o.cents) FROM orders o JOIN customers c ON o.customer = c.id GROUP BY c.id, c.region",
                () -> sums(id -> customers[id], regions.length)
                        .map(row ->
                                List.of((int) row.get(0) * 100L + regions[(int) row.get(0)], row.get(1), row.get(2))));
    }

    Totals distinctAboveJoin() {
        return totals(
                "smallest BIGINT, customers BIGINT",
                "SELECT p.category, MIN(o.cents), COUNT(DISTINCT o.customer) FROM orders o JOIN products p ON o.product = p.id GROUP BY p.category",
                () -> extremes(id -> categories[products[id]], Math::min));
    }

    Totals wideJoin() {
        return totals(
                "customer BIGINT, name VARCHAR(40), region BIGINT, product BIGINT, placed BIGINT, cents BIGINT, note VARCHAR(40)",
                "SELECT o.id, c.id, c.name, c.region, o.product, o.`day`, o.cents, o.note FROM orders o JOIN customers c ON o.customer = c.id",
                () -> live().mapToObj(id -> wideRow(id, cents[id])));
    }

    /** The changes to the wide join's table, in their order. A delete has the key alone, and the amounts are made up. */
    Stream<List<?>> wideChanges() {
        int[] lastChange = new int[changed.length];
        IntStream.range(0, changed.length).filter(id -> changed[id] >= 0).forEach(id -> lastChange[changed[id]] = id);
        return IntStream.range(0, changed.length).boxed().flatMap(id -> {
            int earlier = changed[id];
            return earlier < 0
                    ? Stream.of(wideRow(id, 1))
                    : Stream.of(
                            wideRow(id, 1),
                            cents[earlier] == 0 && lastChange[earlier] == id
                                    ? List.of(earlier)
                                    : wideRow(earlier, 2 + id % 50_000));
        });
    }

    private List<?> wideRow(int id, int amount) {
        return List.of(
                id,
                customers[id],
                "customer " + customers[id],
                regions[customers[id]],
                products[id],
                day(id),
                amount,
                note(id));
    }

    /** The products that have a fifth of all orders move to another category. */
    Stream<ProducerRecord<String, String>> movePopularProducts() {
        return IntStream.range(0, POPULAR).mapToObj(id -> {
            String before = product(id);
            categories[id] = (categories[id] + 1) % CATEGORIES;
            return message("products", id, before, product(id));
        });
    }

    private Totals totals(String columns, String query, Supplier<Stream<List<?>>> answer) {
        String key = ", PRIMARY KEY (id) NOT ENFORCED";
        String format = "debezium-json";
        int unread = (query.contains("customers") ? 0 : regions.length) + (query.contains("products") ? 0 : PRODUCTS);
        return new Totals(
                Totals.topic(
                                stage,
                                "orders",
                                "orders",
                                "id BIGINT, customer BIGINT, product INT, `day` INT, cents BIGINT, note STRING" + key,
                                format)
                        + Totals.topic(
                                stage, "customers", "customers", "id BIGINT, region INT, name STRING" + key, format)
                        + Totals.topic(
                                stage, "products", "products", "id INT, category INT, name STRING" + key, format),
                messages - unread,
                columns,
                query,
                answer);
    }

    private Stream<List<?>> sums(IntUnaryOperator group, int groups) {
        long[] counts = new long[groups];
        long[] sums = new long[groups];
        live().forEach(id -> {
            counts[group.applyAsInt(id)]++;
            sums[group.applyAsInt(id)] += cents[id];
        });
        return IntStream.range(0, groups)
                .filter(key -> counts[key] > 0)
                .mapToObj(key -> List.of(key, counts[key], sums[key]));
    }

    /** For each group its extreme amount, and how many customers it has. */
    private Stream<List<?>> extremes(IntUnaryOperator group, BinaryOperator<Integer> extreme) {
        Map<Integer, Integer> amounts = new TreeMap<>();
        Map<Integer, BitSet> buyers = new HashMap<>();
        live().forEach(id -> {
            amounts.merge(group.applyAsInt(id), cents[id], extreme);
            buyers.computeIfAbsent(group.applyAsInt(id), key -> new BitSet()).set(customers[id]);
        });
        return amounts.keySet().stream()
                .map(key -> List.of(key, amounts.get(key), buyers.get(key).cardinality()));
    }

    private IntStream live() {
        return IntStream.range(0, cents.length).filter(id -> cents[id] > 0);
    }

    private Stream<ProducerRecord<String, String>> place(int id) {
        customers[id] = random.nextInt(regions.length);
        products[id] = random.nextInt(5) == 0
                ? random.nextInt(POPULAR)
                : random.nextInt(POPULAR, POPULAR + 1 + random.nextInt(PRODUCTS - POPULAR));
        cents[id] = random.nextInt(100, 50_000);
        ProducerRecord<String, String> placed = message("orders", id, null, order(id));
        if (id < 10 || random.nextDouble() > CHANGES_PER_ORDER) {
            return Stream.of(placed);
        }
        int earlier = random.ints(0, id + 1)
                .filter(other -> cents[other] > 0)
                .findFirst()
                .orElseThrow();
        changed[id] = earlier;
        String before = order(earlier);
        cents[earlier] = random.nextInt(5) == 0 ? 0 : random.nextInt(100, 50_000);
        return Stream.of(placed, message("orders", earlier, before, cents[earlier] == 0 ? null : order(earlier)));
    }

    private ProducerRecord<String, String> message(String topic, int id, String before, String after) {
        messages++;
        return new ProducerRecord<>(topic, "{\"id\":" + id + "}", Totals.change(before, after));
    }

    private String order(int id) {
        return "{\"id\":" + id + ",\"customer\":" + customers[id] + ",\"product\":" + products[id] + ",\"day\":"
                + day(id) + ",\"cents\":" + cents[id] + ",\"note\":\"" + note(id) + "\"}";
    }

    private String customer(int id) {
        return "{\"id\":" + id + ",\"region\":" + regions[id] + ",\"name\":\"customer " + id + "\"}";
    }

    private String product(int id) {
        return "{\"id\":" + id + ",\"category\":" + categories[id] + ",\"name\":\"product " + id + "\"}";
    }

    private int day(int id) {
        return (int) ((long) id * DAYS / cents.length);
    }

    private static String note(int id) {
        return "order " + Integer.toString(id * 7919, 36);
    }
}
