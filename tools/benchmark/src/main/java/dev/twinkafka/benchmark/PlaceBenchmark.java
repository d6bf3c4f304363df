package dev.twinkafka.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.twinkafka.faults.lab.Brokers;
import dev.twinkafka.faults.lab.Time;
import dev.twinkafka.faults.moves.Sites;
import dev.twinkafka.switchover.Switchover;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.DoubleSupplier;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.util.Assert;

/** What the places of a move cost: in the control topic, and for a listener that has not passed its place yet. */
final class PlaceBenchmark {

    private static final Duration PATIENCE = Duration.ofMinutes(5);
    private static final int LISTENER_BACKLOG = 500_000;
    private static final byte[] VALUE = "x".repeat(100).getBytes(UTF_8);

    /**
     * A topic that both clusters' writers take turns at. The group {@code <name>.placed} has read what was written on the
     * primary, and none of the rest, so on the secondary its backlog lies among what it has processed.
     *
     * @param each the records of one turn in each partition, on the secondary. The primary's turn has one
     */
    private record Shape(String name, int partitions, int turns, int each) {}

    private final Brokers primary;
    private final Brokers secondary;

    PlaceBenchmark(Sites sites) {
        this.primary = sites.cluster("primary");
        this.secondary = sites.cluster("secondary");
    }

    String run(int rounds, double scale) {
        long base = storedBytes(new Shape("size1", 4, 20, 100));
        long records = storedBytes(new Shape("size2", 4, 200, 100));
        long partitions = storedBytes(new Shape("size3", 40, 20, 10));
        return listener(40 * rounds, Math.max(1_000, (int) (LISTENER_BACKLOG * scale)))
                + String.format(
                        Locale.ROOT,
                        "| A move's stored places, at ten times the records and backlog | About 1 | %.2f (%,d and %,d bytes) |%n"
                                + "| A move's stored places, at ten times the partitions | At most 10 | %.2f (%,d bytes) |%n",
                        (double) records / base,
                        base,
                        records,
                        (double) partitions / base,
                        partitions);
    }

    /** The keys and values that compaction keeps of the group in the secondary's control topic. */
    private long storedBytes(Shape shape) {
        moved(shape).close();
        Map<String, Integer> sizes = new HashMap<>();
        List<TopicPartition> control = Brokers.partitions("__twin-control", 1);
        try (Consumer<String, byte[]> consumer = new KafkaConsumer<>(
                Map.of("bootstrap.servers", secondary.direct(), "auto.offset.reset", "earliest"),
                new StringDeserializer(),
                new ByteArrayDeserializer())) {
            consumer.assign(control);
            long end = total(secondary, control);
            while (consumer.position(control.get(0)) < end) {
                consumer.poll(Duration.ofSeconds(1)).forEach(record -> {
                    if (record.key().contains(" " + shape.name() + ".placed ")) {
                        sizes.put(
                                record.key(),
                                record.value() == null ? 0 : record.serializedKeySize() + record.serializedValueSize());
                    }
                });
            }
        }
        long bytes = sizes.values().stream().mapToLong(Integer::longValue).sum();
        Assert.state(bytes > 0, "The move of " + shape + " stored no place");
        return bytes;
    }

    /**
     * Two groups take turns at the same backlog. The one record that the placed group skips lies at its end, and neither
     * commits, so the place stands in every pass. The first quarter warms the JVM up.
     */
    private String listener(int pairs, int backlog) {
        try (ConfigurableApplicationContext application = moved(new Shape("filter", 1, 1, backlog));
                Producer<byte[], byte[]> producer = producer(secondary)) {
            Time.result(producer.send(new ProducerRecord<>("filter", new byte[0])));
            DoubleSupplier placed = () -> rate(application, "placed", backlog);
            DoubleSupplier plain = () -> rate(application, "plain", backlog + 1);
            return "| A listener's throughput with a standing place that drops nothing, to that with none | At least 0.97 | "
                    + Pairs.ratio(placed, plain, pairs) + " |\n";
        }
    }

    private static double rate(ApplicationContext application, String id, int expected) {
        MessageListenerContainer container = requireNonNull(
                application.getBean(KafkaListenerEndpointRegistry.class).getListenerContainer(id));
        Pass pass = application.getBean(Reader.class).begin();
        container.start();
        long nanos = Time.result(pass.nanos);
        container.stop();
        Assert.state(
                pass.records == expected,
                "The listener " + id + " got " + pass.records + " records, and not " + expected);
        return expected * 1e9 / nanos;
    }

    /** From the first record to the empty one. */
    private static final class Pass {
        private final CompletableFuture<Long> nanos = new CompletableFuture<>();
        private long began;
        private int records;
    }

    @EnableAutoConfiguration
    static final class Reader {

        private volatile Pass current = new Pass();

        private Pass begin() {
            current = new Pass();
            return current;
        }

        @KafkaListener(id = "placed", groupId = "${topic}.placed", topics = "${topic}", autoStartup = "false")
        @KafkaListener(id = "plain", groupId = "${topic}.plain", topics = "${topic}", autoStartup = "false")
        void read(ConsumerRecord<String, String> record) {
            Pass pass = current;
            if (record.value().isEmpty()) {
                pass.nanos.complete(System.nanoTime() - pass.began);
            } else if (pass.records++ == 0) {
                pass.began = System.nanoTime();
            }
        }
    }

    /** Returns the application on the secondary. Its routes have stopped, so that they take no time from it. */
    @SuppressWarnings("try")
    private ConfigurableApplicationContext moved(Shape shape) {
        List<TopicPartition> partitions = primary.createTopic(shape.name(), shape.partitions());
        secondary.createTopic(shape.name(), shape.partitions());
        try (ConfigurableApplicationContext out = route(shape, "primary")) {
            takeTurns(shape, partitions);
            Map.of(".placed", shape.turns(), ".plain", 0)
                    .forEach((group, offset) -> Time.result(primary.admin()
                            .alterConsumerGroupOffsets(
                                    shape.name() + group,
                                    partitions.stream()
                                            .collect(Collectors.toMap(
                                                    Function.identity(), partition -> new OffsetAndMetadata(offset))))
                            .all()));
            try (ConfigurableApplicationContext back = route(shape, "secondary")) {
                Assert.state(
                        Time.within(PATIENCE, () -> total(primary, partitions) == total(secondary, partitions)),
                        "The route back did not catch up");
                ConfigurableApplicationContext application = start(
                        Reader.class,
                        "--topic=" + shape.name(),
                        "--twin-kafka.switchover.name=" + shape.name(),
                        "--spring.kafka.listener.ack-mode=manual",
                        "--spring.kafka.consumer.auto-offset-reset=earliest",
                        "--spring.kafka.consumer.fetch-max-wait=20ms");
                Switchover switchover = application.getBean(Switchover.class);
                Time.within(
                        Duration.ofMinutes(1),
                        () -> Time.result(switchover.dryRun("secondary")).outcome() == Switchover.Outcome.POSSIBLE);
                Switchover.Result result = Time.result(switchover.moveTo("secondary"));
                if (result.outcome() != Switchover.Outcome.MOVED) {
                    application.close();
                    throw new IllegalStateException("The move failed: " + result);
                }
                return application;
            }
        }
    }

    private void takeTurns(Shape shape, List<TopicPartition> partitions) {
        try (Producer<byte[], byte[]> onPrimary = producer(primary);
                Producer<byte[], byte[]> onSecondary = producer(secondary)) {
            for (int turn = 1; turn <= shape.turns(); turn++) {
                send(onSecondary, partitions, shape.each());
                send(onPrimary, partitions, 1);
                long due = (long) turn * (shape.each() + 1) * shape.partitions();
                Assert.state(
                        Time.within(PATIENCE, () -> total(secondary, partitions) == due),
                        "The route did not copy a turn");
            }
        }
    }

    private static void send(Producer<byte[], byte[]> producer, List<TopicPartition> partitions, int each) {
        partitions.forEach(partition -> IntStream.range(0, each)
                .forEach(number ->
                        producer.send(new ProducerRecord<>(partition.topic(), partition.partition(), null, VALUE))));
        producer.flush();
    }

    private static Producer<byte[], byte[]> producer(Brokers cluster) {
        return new KafkaProducer<>(
                Map.of(
                        "bootstrap.servers",
                        cluster.direct(),
                        "compression.type",
                        "lz4",
                        "batch.size",
                        64 * 1024,
                        "max.in.flight.requests.per.connection",
                        1),
                new ByteArraySerializer(),
                new ByteArraySerializer());
    }

    private static long total(Brokers cluster, List<TopicPartition> partitions) {
        return cluster.ends(partitions).values().stream()
                .mapToLong(Long::longValue)
                .sum();
    }

    private ConfigurableApplicationContext route(Shape shape, String from) {
        String key = "--twin-kafka.routes." + shape.name() + "-from-" + from;
        return start(
                SwitchoverBenchmark.Plain.class,
                key + ".from=" + from,
                key + ".topics=" + shape.name(),
                key + ".sync-groups=" + shape.name() + "\\.pla.*");
    }

    private ConfigurableApplicationContext start(Class<?> source, String... settings) {
        return new SpringApplicationBuilder(source)
                .run(Stream.concat(
                                Stream.of(settings),
                                Stream.of(
                                        "--spring.kafka.bootstrap-servers=" + primary.direct(),
                                        "--secondary.kafka.bootstrap-servers=" + secondary.direct(),
                                        "--spring.application.name=places",
                                        "--spring.main.banner-mode=off"))
                        .toArray(String[]::new));
    }
}
