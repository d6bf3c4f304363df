package dev.twinkafka.switchover;

import static dev.twinkafka.switchover.Moving.ROUTES;
import static dev.twinkafka.switchover.Moving.awaitPossible;
import static dev.twinkafka.switchover.Moving.awaitRefusal;
import static dev.twinkafka.switchover.Moving.move;
import static dev.twinkafka.switchover.Moving.switchover;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.twinkafka.bridge.Rig;
import dev.twinkafka.test.LocalCluster;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.GlobalKTable;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Suppressed;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.context.annotation.Bean;
import org.springframework.context.event.EventListener;
import org.springframework.core.env.Environment;
import org.springframework.kafka.annotation.EnableKafkaStreams;
import org.springframework.kafka.config.StreamsBuilderFactoryBean;
import org.springframework.util.Assert;

/** Kafka Streams with RocksDB, on two instances, beside a twin that never moves. */
@ResourceLock(Moving.HEAVY)
class StreamsTests {

    @RegisterExtension
    final Rig rig = new Rig();

    @TempDir
    Path state;

    private final AtomicInteger sent = new AtomicInteger();
    private final long began = System.currentTimeMillis();

    @EnableKafkaStreams
    static class Reports {

        volatile boolean callsOff;

        @Bean
        KStream<String, String> reports(StreamsBuilder builder, Environment environment) {
            String in = environment.getProperty("rig");
            String out = environment.getProperty("spring.kafka.streams.application-id") + ".";
            builder.<String, String>stream(in + "clicks")
                    .groupBy((key, value) -> "n" + Integer.parseInt(value) % 3)
                    .count()
                    .toStream()
                    .mapValues(String::valueOf)
                    .to(out + "counts");
            KStream<String, String> orders = builder.stream(in + "orders");
            // Only a commit's metadata keeps a late order from closing its window a second time.
            orders.groupByKey(Grouped.with(Serdes.String(), Serdes.String()))
                    .windowedBy(TimeWindows.ofSizeWithNoGrace(Duration.ofMillis(100)))
                    .emitStrategy(EmitStrategy.onWindowClose())
                    .count(Materialized.as(
                            Stores.inMemoryWindowStore("closed", Duration.ofHours(1), Duration.ofMillis(100), false)))
                    .toStream()
                    .map((window, count) -> KeyValue.pair(
                            window.key(),
                            "closed " + window.key() + "@" + window.window().start() + "=" + count))
                    .to(out + "windows");
            // After any restart, Kafka Streams takes a late record that comes first for a punctual one.
            orders.filter((key, order) -> Integer.parseInt(order) % 7 != 0)
                    .groupByKey(Grouped.with(Serdes.String(), Serdes.String()))
                    .windowedBy(TimeWindows.ofSizeAndGrace(Duration.ofMillis(100), Duration.ofMillis(50)))
                    .count()
                    .suppress(Suppressed.untilWindowCloses(Suppressed.BufferConfig.unbounded()))
                    .toStream()
                    .map((window, count) -> KeyValue.pair(
                            window.key(), window.key() + "@" + window.window().start() + "=" + count))
                    .to(out + "windows");
            GlobalKTable<String, String> regions = builder.globalTable(in + "regions");
            orders.join(builder.<String, String>table(in + "names"), (order, name) -> order + name)
                    .join(regions, (key, value) -> key, String::concat)
                    .to(out + "joined");
            return orders;
        }

        @EventListener
        void on(SwitchoverEvent event) {
            Assert.state(!callsOff || event.phase() != Switchover.Phase.HOLDING_SENDS, "Not now");
        }
    }

    @EnableKafkaStreams
    static class Unlogged {
        @Bean
        KStream<String, Long> counts(StreamsBuilder builder) {
            return builder.<String, String>stream("t")
                    .groupByKey()
                    .count(Materialized.<String, Long, KeyValueStore<Bytes, byte[]>>as("cache")
                            .withLoggingDisabled())
                    .toStream();
        }
    }

    private String[] settings(String id, String folder, String... more) {
        Stream<String> ofStreams = Stream.concat(
                Stream.of(
                        "default.key.serde=" + Serdes.StringSerde.class.getName(),
                        "default.value.serde=" + Serdes.StringSerde.class.getName(),
                        "heartbeat.interval.ms=300",
                        "commit.interval.ms=1000",
                        "[__emit.interval.ms.kstreams.windowed.aggregation__]=0",
                        "acceptable.recovery.lag=1000000"),
                Stream.of(more));
        return Stream.concat(
                        Stream.of(
                                "spring.kafka.streams.application-id=" + id,
                                "spring.kafka.streams.state-dir=" + state.resolve(folder)),
                        ofStreams.map(setting ->
                                "spring.kafka.streams.properties" + (setting.startsWith("[") ? "" : ".") + setting))
                .toArray(String[]::new);
    }

    private void createTopics(String... applications) {
        for (LocalCluster cluster : List.of(rig.a, rig.b)) {
            Stream.of("clicks", "orders").forEach(topic -> rig.topic(cluster, topic, 2));
            Stream.of("names", "regions").forEach(topic -> rig.topic(cluster, topic, 2, "cleanup.policy=compact"));
        }
        for (String application : applications) {
            Stream.of("counts", "windows", "joined").forEach(topic -> rig.a.createTopic(application + "." + topic, 2));
        }
        Stream.of("names", "regions")
                .forEach(topic -> rig.send(
                        rig.a,
                        IntStream.range(0, 4)
                                .mapToObj(key -> record(topic, key, "/" + topic + key, began - 60_000))
                                .toList()));
    }

    private ProducerRecord<byte[], byte[]> record(String topic, int key, String value, long timestamp) {
        return new ProducerRecord<>(rig.name(topic), key % 2, timestamp, Rig.bytes("k" + key), Rig.bytes(value));
    }

    /** Clicks are written on both clusters. Every seventh order comes too late for its window. */
    private void sendSome() {
        int number = sent.getAndIncrement();
        String value = Integer.toString(number);
        rig.send(number % 2 == 0 ? rig.a : rig.b, List.of(record("clicks", number % 4, value, began)));
        rig.send(
                rig.a,
                List.of(record("orders", number % 4, value, began + number * 10L - (number % 7 == 0 ? 500 : 0))));
    }

    private Map<String, Object> results(LocalCluster cluster, String application) {
        return Map.of(
                "counts",
                        rig.read(cluster, application + ".counts").stream()
                                .collect(Collectors.toMap(
                                        record -> Rig.text(record.key()),
                                        record -> Rig.text(record.value()),
                                        (earlier, later) -> later)),
                "windows",
                        Rig.values(rig.read(cluster, application + ".windows")).stream()
                                .sorted()
                                .toList(),
                "joined",
                        Rig.values(rig.read(cluster, application + ".joined")).stream()
                                .sorted()
                                .toList());
    }

    private void awaitWork(List<Rig.App> instances, LocalCluster cluster, String application) {
        await().until(() -> instances.stream()
                .allMatch(app -> Optional.ofNullable(app.context()
                                .getBean(StreamsBuilderFactoryBean.class)
                                .getKafkaStreams())
                        .filter(streams -> streams.state() == KafkaStreams.State.RUNNING)
                        .isPresent()));
        int wanted = sent.get() + 20;
        await().pollInterval(Duration.ofMillis(500))
                .until(() -> rig.read(cluster, application + ".joined").size() > wanted);
    }

    /** Each guarantee and each protocol once, in the pairing that {@code -Dmatrix.seed} picks. {@code -Dmatrix.all} runs both. */
    static Stream<Arguments> guaranteesAndProtocols() {
        List<String> protocols = List.of("classic", "streams");
        int seed = Integer.getInteger("matrix.seed", 0);
        return IntStream.range(seed, seed + (System.getProperty("matrix.all") != null ? 2 : 1))
                .boxed()
                .flatMap(at -> Stream.of(
                        Arguments.of("at_least_once", protocols.get(at % 2)),
                        Arguments.of("exactly_once_v2", protocols.get((at + 1) % 2))));
    }

    @Tag("slow")
    @ParameterizedTest
    @MethodSource("guaranteesAndProtocols")
    void topologyThatMovesThereAndBackEndsWithTheResultsOfOneThatNeverMoved(String guarantee, String protocol)
            throws Exception {
        String moving = rig.name("reports");
        String twin = "twin-" + moving;
        createTopics(moving, twin);
        rig.start(ROUTES);
        rig.start(List.of(Reports.class, Rig.Full.class), settings(twin, "twin"));
        List<Rig.App> instances = Stream.of("one", "two")
                .map(folder -> Moving.member(
                        rig,
                        List.of(Reports.class),
                        settings(
                                moving,
                                folder,
                                "processing.guarantee=" + guarantee,
                                "group.protocol=" + protocol,
                                "repartition.purge.interval.ms=1000")))
                .toList();
        Rig.App first = instances.get(0);
        ScheduledExecutorService writer = Executors.newSingleThreadScheduledExecutor();
        rig.closeLater(writer::shutdownNow);
        writer.scheduleWithFixedDelay(this::sendSome, 0, 40, TimeUnit.MILLISECONDS);
        awaitWork(instances, rig.a, moving);

        first.context().getBean(Reports.class).callsOff = true;
        awaitPossible(first, "secondary");
        assertThat(Rig.get(switchover(first).moveTo("secondary")).reasons())
                .singleElement()
                .asString()
                .contains("Not now");
        first.context().getBean(Reports.class).callsOff = false;
        awaitWork(instances, rig.a, moving);
        move(first, "secondary");
        awaitWork(instances, rig.b, moving);
        assertThat(Thread.getAllStackTraces().keySet().stream()
                        .filter(thread -> thread.getName().matches(moving + ".*-StreamThread-\\d+")))
                .as("they keep an application with no web server alive")
                .isNotEmpty()
                .noneMatch(Thread::isDaemon);
        assertThat(state.resolve("one")).isDirectoryContaining("glob:**/" + moving + "@*");
        move(first, "primary");
        awaitWork(instances, rig.a, moving);
        writer.shutdown();
        assertThat(writer.awaitTermination(1, TimeUnit.MINUTES)).isTrue();

        await().pollInterval(Duration.ofSeconds(1)).untilAsserted(() -> {
            Map<String, Object> expected = results(rig.a, twin);
            assertThat((List<?>) expected.get("joined")).hasSize(sent.get());
            assertThat((List<?>) expected.get("windows")).hasSizeGreaterThan(20);
            assertThat(((Map<?, ?>) expected.get("counts"))
                            .values().stream()
                                    .mapToInt(count -> Integer.parseInt((String) count))
                                    .sum())
                    .isEqualTo(sent.get());
            assertThat(List.of(results(rig.a, moving), results(rig.b, moving))).containsOnly(expected);
        });
    }

    @Test
    @Tag("slow")
    void dryRunNamesTheInternalTopicsAndTheRestoreAndAForceSaysItsCost() {
        String application = rig.name("reports");
        createTopics(application);
        Rig.App routes = rig.start(Moving.and(ROUTES, ".topic-pattern=~[a-z.]*"));
        Rig.App app = Moving.member(rig, List.of(Reports.class), settings(application, "one"));

        awaitRefusal(
                app,
                "secondary",
                "-changelog to the secondary cluster",
                "add '" + application + "-.*' to the topic-pattern");
        routes.close();
        rig.start(ROUTES);
        awaitPossible(app, "secondary");

        assertThat(Rig.get(switchover(app).dryRun("secondary")).warnings())
                .anyMatch(warning -> warning.contains("until it has restored its state from up to"));
        assertThat(Rig.get(switchover(app).force("secondary")).warnings())
                .anyMatch(warning -> warning.contains("counts, windows and joins can be too high or too low"));
        rig.send(rig.b, List.of(record("orders", 1, "7", began)));
        assertThat(rig.awaitValues(rig.b, application + ".joined", 1)).containsExactly("7/names1/regions1");
    }

    @Test
    void storeWithNoChangelogIsRefusedByName() {
        assertThatThrownBy(() -> Moving.member(rig, List.of(Unlogged.class), settings("~cache", "one")))
                .rootCause()
                .hasMessageContainingAll("'defaultKafkaStreamsBuilder' cannot follow", "[cache] have logging disabled");
    }
}
