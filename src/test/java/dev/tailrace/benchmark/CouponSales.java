package dev.tailrace.benchmark;

import com.google.common.hash.Hashing;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Sales with random text keys, and coupons for half of them. In the changelog, a third of the sales later move to another shop, at another price. */
final class CouponSales {
    private static final int SHOPS = 1000;

    private final long seed;
    private final String format;
    private final boolean changelog;
    private int messages;

    private CouponSales(boolean changelog, long seed) {
        this.seed = seed;
        this.changelog = changelog;
        this.format = changelog ? "debezium-json" : "json";
    }

    /** Writes at least so many messages. The query joins the two topics, and sums by shop. */
    static Totals byShop(Stage stage, int messages, boolean changelog, long seed) {
        return new CouponSales(changelog, seed).write(stage, (int) (messages / (changelog ? 1.82 : 1.49)));
    }

    private Totals write(Stage stage, int count) {
        stage.kafka().create(format + ".sales", 2);
        stage.kafka().create(format + ".coupons", 2);
        Totals.write(stage, IntStream.range(0, count).mapToObj(id -> message("sales", id, null, sale(id, 0))));
        Totals.write(
                stage,
                IntStream.range(0, count)
                        .filter(id -> discount(id) > 0)
                        .mapToObj(id ->
                                message("coupons", id, null, "{" + key(id) + ",\"cents\":" + discount(id) + "}")));
        Totals.write(
                stage,
                IntStream.range(0, count)
                        .filter(id -> version(id) > 0)
                        .mapToObj(id -> message("sales", id, sale(id, 0), sale(id, 1))));
        long[] sales = new long[SHOPS];
        long[] cents = new long[SHOPS];
        for (int id = 0; id < count; id++) {
            sales[shop(id, version(id))]++;
            cents[shop(id, version(id))] += price(id, version(id)) - discount(id);
        }
        String key = changelog ? ", PRIMARY KEY (id) NOT ENFORCED" : "";
        return new Totals(
                Totals.topic(
                                stage,
                                "sales",
                                format + ".sales",
                                "id STRING, shop INT, cents BIGINT, item STRING" + key,
                                format)
                        + Totals.topic(stage, "coupons", format + ".coupons", "id STRING, cents BIGINT" + key, format),
                messages,
                "sales BIGINT, cents BIGINT",
                "SELECT shop, COUNT(*), SUM(s.cents - COALESCE(c.cents, 0)) FROM sales s LEFT JOIN coupons c ON c.id = s.id GROUP BY shop",
                () -> IntStream.range(0, SHOPS)
                        .filter(shop -> sales[shop] > 0)
                        .mapToObj(shop -> List.of(shop, sales[shop], cents[shop])));
    }

    private ProducerRecord<String, String> message(String table, int id, String before, String after) {
        messages++;
        return new ProducerRecord<>(
                format + "." + table, "{" + key(id) + "}", changelog ? Totals.change(before, after) : after);
    }

    private int version(int id) {
        return changelog && draw(id, "moved", 3) == 0 ? 1 : 0;
    }

    private String key(int id) {
        return "\"id\":\"" + Long.toUnsignedString(noise(id, "key"), 36) + "\"";
    }

    private String sale(int id, int version) {
        return "{" + key(id) + ",\"shop\":" + shop(id, version) + ",\"cents\":" + price(id, version)
                + ",\"item\":\"item-" + draw(id, "item", 100_000) + "\"}";
    }

    /** A few shops make most of the sales. */
    private int shop(int id, int version) {
        return draw(id, "shop" + version, 1 + draw(id, "size" + version, SHOPS));
    }

    private long price(int id, int version) {
        return 100L + draw(id, "price" + version, 50_000);
    }

    /** Zero for a sale with no coupon. */
    private int discount(int id) {
        return draw(id, "coupon", 2) * (1 + draw(id, "discount", 99));
    }

    private int draw(int id, String what, int bound) {
        return Math.floorMod(noise(id, what), bound);
    }

    private long noise(int id, String what) {
        return Hashing.murmur3_128()
                .newHasher()
                .putLong(seed)
                .putInt(id)
                .putUnencodedChars(what)
                .hash()
                .asLong();
    }
}
