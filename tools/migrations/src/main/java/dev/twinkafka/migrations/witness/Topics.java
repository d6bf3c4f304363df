package dev.twinkafka.migrations.witness;

import java.util.List;

/** The estate's topics. Each has two busy partitions, and a third that gets records only at the start. */
public final class Topics {

    public static final String PREFIX = "shop.";

    /** Everyone writes it, on both clusters. */
    public static final String ORDERS = PREFIX + "orders";

    /** One writer has it, and its copy gets deleted. */
    public static final String STOCK = PREFIX + "stock";

    /** One writer has it, and it gets deleted and made again where that writes. */
    public static final String PRICES = PREFIX + "prices";

    public static final String RESULTS = PREFIX + "results";

    /** Kafka Streams' {@link Seen} for each writer of orders. */
    public static final String TOTALS = PREFIX + "totals";

    public static final List<String> INPUTS = List.of(ORDERS, STOCK, PRICES);
    public static final List<String> ALL = List.of(ORDERS, STOCK, PRICES, RESULTS, TOTALS);
    public static final int PARTITIONS = 3;

    /** The old cluster, and the new one. */
    public static final List<String> CLUSTERS = List.of("primary", "secondary");

    /** Only the writer of this name uses the quiet partition. */
    public static final String EARLY_WRITER = "archive-0";

    private Topics() {}

    public static int partitionOf(String id) {
        return Journal.writerOf(id).equals(EARLY_WRITER) ? 2 : Journal.numberOf(id) % 2;
    }

    public static String keyOf(String id) {
        return Journal.writerOf(id) + "/" + partitionOf(id);
    }

    public static String other(String cluster) {
        return CLUSTERS.get(1 - CLUSTERS.indexOf(cluster));
    }
}
