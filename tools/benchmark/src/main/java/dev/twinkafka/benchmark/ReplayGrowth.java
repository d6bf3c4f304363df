package dev.twinkafka.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.twinkafka.bridge.Bridges;
import dev.twinkafka.faults.lab.Brokers;
import dev.twinkafka.faults.lab.Time;
import java.time.Duration;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.util.Assert;

/** A replay of dead letters into a compacted target, against a copy of as many records. */
final class ReplayGrowth {

    private static final int PARTITIONS = 6;

    /** One key in so many gets a later record, so that its letter must be held back. */
    private static final int SUPERSEDED = 100;

    private final TwoClusters clusters;
    private final Payloads payloads = new Payloads(1_024);
    private final int each;
    private final long timestamp = System.currentTimeMillis();
    private int runs;

    ReplayGrowth(TwoClusters clusters, double scale) {
        this.clusters = clusters;
        this.each = (int) Math.ceil(50_000 * scale / PARTITIONS);
    }

    String run(int rounds) {
        return Turns.take(2, 4 * rounds, List.of(this::copy, this::replay))
                .row(
                        1,
                        String.format(
                                Locale.ROOT,
                                "Replaying %,d dead letters of 1 KiB into a compacted target, to copying as many",
                                each * PARTITIONS),
                        "At most 3");
    }

    /** From the route's start until it has committed the last record, which is also where a replay ends. */
    private double copy() {
        String topic = filledTopic();
        try (ConfigurableApplicationContext route = route(topic, "earliest")) {
            long began = System.nanoTime();
            route.start();
            awaitCommitted(topic, each);
            double seconds = Time.secondsSince(began);
            check(topic, number -> number);
            return seconds;
        }
    }

    private double replay() {
        String topic = filledTopic();
        clusters.primary.createTopic(
                new NewTopic(topic + ".letters", 1, (short) 1).configs(Map.of("retention.ms", "-1")), 1);
        try (ConfigurableApplicationContext route = route(topic, "latest");
                Producer<byte[], byte[]> producer = TwoClusters.producer(clusters.primary)) {
            route.start();
            awaitCommitted(topic, each);
            forEachRecord((partition, number) -> {
                ProducerRecord<byte[], byte[]> original = payloads.at(topic, partition, number, timestamp);
                producer.send(letterOf(original, number));
                if (number % SUPERSEDED == 0) {
                    producer.send(new ProducerRecord<>(
                            topic,
                            partition,
                            original.key(),
                            payloads.at(topic, partition, number + 1, null).value()));
                }
            });
            producer.flush();
            awaitCommitted(topic, each + (each + SUPERSEDED - 1) / SUPERSEDED);
            long began = System.nanoTime();
            Time.result(route.getBean(Bridges.class).replay("r").orTimeout(10, TimeUnit.MINUTES));
            double seconds = Time.secondsSince(began);
            check(topic, number -> number % SUPERSEDED == 0 ? number + 1 : number);
            return seconds;
        }
    }

    /** As docs/internals/formats.md has it. */
    private static ProducerRecord<byte[], byte[]> letterOf(ProducerRecord<byte[], byte[]> original, long offset) {
        ProducerRecord<byte[], byte[]> letter =
                new ProducerRecord<>(original.topic() + ".letters", original.key(), original.value());
        Map.of(
                        "version",
                        1,
                        "origin.topic",
                        original.topic(),
                        "origin.partition",
                        original.partition(),
                        "origin.offset",
                        offset,
                        "origin.timestamp",
                        original.timestamp(),
                        "route",
                        "r",
                        "error",
                        "The target refused it")
                .forEach((name, value) ->
                        letter.headers().add("dlq." + name, value.toString().getBytes(UTF_8)));
        return letter;
    }

    private String filledTopic() {
        String topic = "prices" + ++runs;
        clusters.both()
                .forEach(cluster -> cluster.createTopic(
                        new NewTopic(topic, PARTITIONS, (short) 1).configs(Map.of("cleanup.policy", "compact")),
                        PARTITIONS));
        try (Producer<byte[], byte[]> producer = TwoClusters.producer(clusters.primary)) {
            forEachRecord((partition, number) -> producer.send(payloads.at(topic, partition, number, timestamp)));
        }
        return topic;
    }

    /** The partitions take turns, as their letters would. */
    private void forEachRecord(BiConsumer<Integer, Integer> action) {
        IntStream.range(0, each)
                .forEach(number ->
                        IntStream.range(0, PARTITIONS).forEach(partition -> action.accept(partition, number)));
    }

    private ConfigurableApplicationContext route(String topic, String start) {
        String key = "--twin-kafka.routes.r.";
        return clusters.start(List.of(
                "--twin-kafka.auto-startup=false",
                key + "topics=" + topic,
                key + "group=" + topic,
                key + "start=" + start,
                key + "dlq-topic=" + topic + ".letters"));
    }

    private void awaitCommitted(String topic, long end) {
        TwoClusters.await(
                "the route of " + topic,
                () -> Time.result(clusters.primary
                                        .admin()
                                        .listConsumerGroupOffsets(topic)
                                        .partitionsToOffsetAndMetadata())
                                .values()
                                .stream()
                                .filter(offset -> offset != null && offset.offset() == end)
                                .count()
                        == PARTITIONS);
    }

    /** The target must have one record of each key, with the value of that number. */
    private void check(String topic, IntUnaryOperator valueOfKey) {
        List<TopicPartition> partitions = Brokers.partitions(topic, PARTITIONS);
        Map<TopicPartition, Long> ends = clusters.secondary.ends(partitions);
        Assert.state(
                ends.values().stream().allMatch(end -> end == each),
                () -> "Each partition should end at " + each + ": " + ends);
        BitSet seen = new BitSet();
        try (KafkaConsumer<byte[], byte[]> consumer = new KafkaConsumer<>(
                Map.of(
                        "bootstrap.servers",
                        clusters.secondary.direct(),
                        "auto.offset.reset",
                        "earliest",
                        "fetch.max.wait.ms",
                        10),
                new ByteArrayDeserializer(),
                new ByteArrayDeserializer())) {
            consumer.assign(partitions);
            while (partitions.stream().anyMatch(partition -> consumer.position(partition) < each)) {
                for (ConsumerRecord<byte[], byte[]> copy : consumer.poll(Duration.ofMillis(100))) {
                    int number = Payloads.numberOf(copy);
                    if (Arrays.equals(
                            copy.value(),
                            payloads.at(topic, copy.partition(), valueOfKey.applyAsInt(number), null)
                                    .value())) {
                        seen.set(number * PARTITIONS + copy.partition());
                    }
                }
            }
        }
        Assert.state(
                seen.cardinality() == each * PARTITIONS,
                () -> "Only " + seen.cardinality() + " keys of " + topic + " have their latest value");
    }
}
