package dev.twinkafka.benchmark;

import dev.twinkafka.bridge.Bridges;
import dev.twinkafka.faults.lab.Brokers;
import dev.twinkafka.faults.lab.Time;
import dev.twinkafka.faults.moves.Sites;
import dev.twinkafka.switchover.Switchover;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.CloseOptions;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.annotation.EnableKafkaStreams;
import org.springframework.kafka.config.StreamsBuilderFactoryBean;
import org.springframework.util.FileSystemUtils;

/** How long a topology with much state pauses in a planned move, beside a plain restore of that state. */
final class StreamsBenchmark implements AutoCloseable {

    private static final String APPLICATION = "profiles";
    private static final String INPUT = APPLICATION + "-updates";
    private static final String STORE = "latest";
    private static final String CHANGELOG = APPLICATION + "-" + STORE + "-changelog";
    private static final int PARTITIONS = 4;
    private static final int KEYS = 1_000_000;
    private static final int VALUE_BYTES = 1_000;

    private static final Duration PATIENCE = Duration.ofMinutes(20);

    private final Sites sites;
    private final Path state;
    private final int keys;
    private final Producer<String, byte[]> producer;
    private final Random random = new Random(1);
    private final ScheduledExecutorService updates = Executors.newSingleThreadScheduledExecutor();

    private StreamsBenchmark(Sites sites, Path state, double scale) {
        this.sites = sites;
        this.state = state;
        this.keys = Math.max(PARTITIONS, (int) (KEYS * scale));
        this.producer = new KafkaProducer<>(
                Map.of(
                        "bootstrap.servers",
                        address("primary"),
                        "batch.size",
                        256 * 1024,
                        "max.in.flight.requests.per.connection",
                        1),
                new StringSerializer(),
                new ByteArraySerializer());
    }

    static String run(Path logs, int rounds, double scale) throws IOException {
        try (Sites sites = new Sites(logs);
                StreamsBenchmark benchmark = new StreamsBenchmark(sites, logs.resolve("state"), scale)) {
            return benchmark.measure(rounds);
        }
    }

    private String measure(int rounds) {
        fill();
        List<Double> restores = new ArrayList<>();
        List<Double> there = new ArrayList<>();
        List<Double> back = new ArrayList<>();
        try (ConfigurableApplicationContext routes = routes()) {
            Bridges bridges = routes.getBean(Bridges.class);
            await("the copy", () -> bridges.status("out").counts().copied() >= keys);
            await("the route back", () -> bridges.status("back").counts().looped() >= keys);
            // The first warms the JVM up.
            restore();
            for (int round = 0; round < rounds; round++) {
                restores.add(restore());
                try (ConfigurableApplicationContext member = member(round)) {
                    there.add(move(member, "secondary"));
                    back.add(move(member, "primary"));
                    // Or the next restore would wait for its session to end.
                    member.getBean(StreamsBuilderFactoryBean.class).setLeaveGroupOnClose(true);
                }
            }
        }
        return String.format(
                        Locale.ROOT,
                        "| Kafka Streams with %,d MB of state | Target | Measured |%n|---|---|---|%n",
                        (long) keys * VALUE_BYTES / 1_000_000)
                + "| A plain restore | | " + inSeconds(restores) + " |\n"
                + row("The pause in a planned move, to a plain restore | At most 1.2", there, restores)
                + row("The same on the way back | At most 0.3", back, restores);
    }

    private static String row(String figure, List<Double> pauses, List<Double> restores) {
        return "| " + figure + " | " + Ratio.of(pauses, restores) + ", from " + inSeconds(pauses) + " |\n";
    }

    private static String inSeconds(List<Double> times) {
        return times.stream()
                .map(time -> String.format(Locale.ROOT, "%.1f", time))
                .collect(Collectors.joining(", ", "", " s"));
    }

    /** The state is written straight to its changelog. From then on, 100 keys a second get a new value. */
    private void fill() {
        Brokers primary = sites.cluster("primary");
        primary.createTopic(INPUT, PARTITIONS);
        List<TopicPartition> changelog = primary.createTopic(
                new NewTopic(CHANGELOG, PARTITIONS, (short) 1).configs(Map.of("cleanup.policy", "compact")),
                PARTITIONS);
        IntStream.range(0, keys).forEach(key -> send(CHANGELOG, key));
        producer.flush();
        if (primary.ends(changelog).values().stream().mapToLong(Long::longValue).sum() != keys) {
            throw new IllegalStateException("The primary did not take all of the state");
        }
        AtomicInteger next = new AtomicInteger();
        updates.scheduleWithFixedDelay(() -> send(INPUT, next.getAndIncrement() % keys), 0, 10, TimeUnit.MILLISECONDS);
    }

    /** Values do not compress, and keys come in no order. */
    private void send(String topic, int key) {
        byte[] value = new byte[VALUE_BYTES];
        random.nextBytes(value);
        producer.send(new ProducerRecord<>(topic, key % PARTITIONS, Integer.toHexString(Integer.reverse(key)), value));
    }

    /** Seconds from building a {@code KafkaStreams} with no state, and without the starter, until every partition is processed. */
    private double restore() {
        FileSystemUtils.deleteRecursively(state.toFile());
        Profiles profiles = new Profiles();
        StreamsBuilder builder = new StreamsBuilder();
        profiles.topology(builder);
        Properties settings = new Properties();
        settings.putAll(Map.of(
                "application.id", APPLICATION, "bootstrap.servers", address("primary"), "state.dir", state.toString()));
        long began = System.nanoTime();
        KafkaStreams streams = new KafkaStreams(builder.build(), settings);
        try {
            streams.start();
            await("the restore", () -> profiles.isProcessingSince(began));
            return Time.secondsSince(began);
        } finally {
            streams.close(CloseOptions.groupMembershipOperation(CloseOptions.GroupMembershipOperation.LEAVE_GROUP));
        }
    }

    /** The longest time, in seconds, for which a partition was not processed. */
    private static double move(ConfigurableApplicationContext member, String to) {
        Switchover switchover = member.getBean(Switchover.class);
        Profiles profiles = member.getBean(Profiles.class);
        long began = System.nanoTime();
        await("processing", () -> profiles.isProcessingSince(began));
        await(
                "a dry run that passes",
                () -> Time.result(switchover.dryRun(to)).reasons().isEmpty());
        profiles.longestPause.set(0);
        Switchover.Result result = Time.result(switchover.moveTo(to));
        if (result.outcome() != Switchover.Outcome.MOVED) {
            throw new IllegalStateException("The topology did not move: " + result.reasons());
        }
        long moved = System.nanoTime();
        await("processing on the " + to, () -> profiles.isProcessingSince(moved));
        return profiles.longestPause.get() / 1e9;
    }

    private static void await(String what, BooleanSupplier condition) {
        if (!Time.within(PATIENCE, condition)) {
            throw new IllegalStateException("Gave up waiting for " + what);
        }
    }

    /** Keeps each key's latest value in RocksDB, and notes when it last processed each partition. */
    @EnableAutoConfiguration
    @EnableKafkaStreams
    static class Profiles {

        private final Map<Integer, Long> processedAt = new ConcurrentHashMap<>();
        private final AtomicLong longestPause = new AtomicLong();

        @Bean
        KTable<String, byte[]> topology(StreamsBuilder builder) {
            return builder.stream(INPUT, Consumed.with(Serdes.String(), Serdes.ByteArray()))
                    .peek((key, value) -> processed(Integer.reverse(Integer.parseUnsignedInt(key, 16)) % PARTITIONS))
                    .groupByKey()
                    .reduce((earlier, later) -> later, Materialized.as(STORE));
        }

        private void processed(int partition) {
            long now = System.nanoTime();
            longestPause.accumulateAndGet(now - processedAt.getOrDefault(partition, now), Math::max);
            processedAt.put(partition, now);
        }

        boolean isProcessingSince(long time) {
            return processedAt.values().stream().filter(at -> at - time > 0).count() == PARTITIONS;
        }
    }

    /** A name that has never moved takes over the state that the plain restore has left. */
    private ConfigurableApplicationContext member(int round) {
        return start(
                Profiles.class,
                Stream.of(
                        "twin-kafka.switchover.name=" + APPLICATION + round,
                        "spring.kafka.streams.application-id=" + APPLICATION,
                        "spring.kafka.streams.state-dir=" + state));
    }

    private ConfigurableApplicationContext routes() {
        return start(
                SwitchoverBenchmark.Plain.class,
                Stream.of(
                                "out.topic-pattern=" + APPLICATION + "-.*",
                                "out.sync-groups=" + APPLICATION,
                                "back.from=secondary",
                                "back.topic-pattern=" + APPLICATION + "-.*",
                                "back.sync-groups=" + APPLICATION)
                        .map(setting -> "twin-kafka.routes." + setting));
    }

    private ConfigurableApplicationContext start(Class<?> beans, Stream<String> settings) {
        Stream<String> common = Stream.of(
                "spring.kafka.bootstrap-servers=" + address("primary"),
                "secondary.kafka.bootstrap-servers=" + address("secondary"),
                "spring.application.name=" + beans.getSimpleName(),
                // Kafka logs an error whenever a route's reader cuts a poll short, which is none.
                "logging.level.org.apache.kafka.clients.consumer.internals.CompletedFetch=off",
                "spring.main.banner-mode=off");
        return new SpringApplicationBuilder(beans)
                .run(Stream.concat(common, settings)
                        .map(setting -> "--" + setting)
                        .toArray(String[]::new));
    }

    private String address(String cluster) {
        return sites.cluster(cluster).direct();
    }

    @Override
    public void close() {
        updates.shutdownNow();
        producer.close(Duration.ZERO);
        FileSystemUtils.deleteRecursively(state.toFile());
    }
}
