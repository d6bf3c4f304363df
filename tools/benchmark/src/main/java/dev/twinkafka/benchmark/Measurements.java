package dev.twinkafka.benchmark;

import dev.twinkafka.faults.lab.Time;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.Producer;

/** The three ways to measure a run. Each counts only the last third, since the JIT compiler is busy before that. */
record Measurements(Stage stage, Launcher launcher, Options options) {

    private static final int LIVE_RATE = 2_000;

    /** One request for each record would keep both cores busy with the brokers' work. */
    private static final int RECORDS_PER_TICK = 10;

    /** Under a light load the JIT compiler takes longer to settle. */
    private static final int LIGHT_LOAD_STRETCH = 2;

    private static final int IDLE_ROUTES = 50;

    Map<Metric, Double> take(Scenario scenario, Contender contender, String name) throws IOException {
        Backlog backlog = scenario.backlog.scaled(options.scale);
        List<String> topics = switch (scenario) {
            case IDLE ->
                IntStream.range(0, IDLE_ROUTES)
                        .mapToObj(index -> backlog.topic() + "-" + index)
                        .toList();
            case LATENCY -> List.of(backlog.topic() + "-" + name);
            default -> List.of(backlog.topic());
        };
        if (scenario == Scenario.LATENCY) {
            stage.fill(backlog.named(topics.get(0)));
        } else {
            topics.forEach(topic -> stage.keep(backlog.named(topic)));
        }
        stage.replicated(scenario == Scenario.REPLICATED);
        Job job = new Job(
                name,
                stage.source().direct(),
                scenario.isDistant() ? stage.target().proxied() : stage.target().direct(),
                topics);
        try (Run run = new Run(stage, launcher, contender, job, backlog.partitions())) {
            return switch (scenario) {
                case IDLE -> idle(run, backlog);
                case LATENCY -> latency(run, backlog.named(topics.get(0)));
                default ->
                    throughput(
                            run,
                            backlog,
                            isBoundByWaiting(scenario, contender) ? options.seconds / 3.0 : options.seconds);
            };
        } finally {
            stage.sweep();
        }
    }

    /** These wait for one answer after another, and compiled code makes them no faster. */
    private static boolean isBoundByWaiting(Scenario scenario, Contender contender) {
        return contender == Contender.WAITING_LISTENER
                || (scenario == Scenario.DISTANT && contender == Contender.MM2_DEFAULT);
    }

    private Map<Metric, Double> throughput(Run run, Backlog backlog, double seconds) throws IOException {
        Map<Metric, Double> figures = new EnumMap<>(Metric.class);
        double start = run.awaitRecords(1);
        List<Run.Sample> samples = new ArrayList<>();
        Run.Sample latest = run.sample();
        // The sample that finds the backlog done is left out: some of its time was idle.
        while (latest.records() < backlog.records()) {
            samples.add(latest);
            if (latest.seconds() - start >= seconds) {
                break;
            }
            Time.pause(Duration.ofMillis(500));
            latest = run.sample();
        }
        figures.put(Metric.START, start);
        figures.put(Metric.MEMORY, run.peakMebibytes());
        run.stopAndCheck(stage.payloads(backlog), latest.records());
        if (samples.size() > 3) {
            Run.Sample from = samples.get(samples.size() * 2 / 3);
            Run.Sample to = samples.get(samples.size() - 1);
            long records = to.records() - from.records();
            if (records == 0) {
                throw new IllegalStateException("Nothing was copied in the last third of the run.");
            }
            figures.put(Metric.RATE, records / (to.seconds() - from.seconds()));
            figures.put(Metric.CPU, (to.cpuSeconds() - from.cpuSeconds()) * 1e6 / records);
        }
        return figures;
    }

    /** From the call that sends a record to the source, to the poll that returns its copy. */
    private Map<Metric, Double> latency(Run run, Backlog backlog) {
        int partitions = backlog.partitions();
        int seconds = LIGHT_LOAD_STRETCH * options.seconds;
        int total = backlog.records() + LIVE_RATE * seconds;
        Payloads payloads = stage.payloads(backlog);
        AtomicLongArray sentAt = new AtomicLongArray(total);
        double[] millis = new double[total];
        run.awaitRecords(backlog.records());
        try (Producer<byte[], byte[]> producer = stage.producer(Map.of("linger.ms", 1));
                KafkaConsumer<byte[], byte[]> reader = stage.reader(run.copies())) {
            long start = System.nanoTime();
            Future<Void> sending = Time.background("sender", () -> {
                for (int i = backlog.records(); i < total; i++) {
                    Time.pauseUntil(start + TimeUnit.SECONDS.toNanos(i - i % RECORDS_PER_TICK) / LIVE_RATE);
                    sentAt.set(i, System.nanoTime());
                    producer.send(payloads.at(backlog.topic(), i % partitions, i / partitions, null));
                }
            });
            for (int received = 0; received < total && Time.secondsSince(start) < seconds + 60; ) {
                ConsumerRecords<byte[], byte[]> copies = reader.poll(Duration.ofMillis(100));
                long now = System.nanoTime();
                for (ConsumerRecord<byte[], byte[]> copy : copies) {
                    int index = Payloads.numberOf(copy) * partitions + copy.partition();
                    millis[index] = (now - sentAt.get(index)) / 1e6;
                    received++;
                }
            }
            Time.result(sending);
        }
        run.stopAndCheck(payloads, total);
        double[] steady = Arrays.stream(millis, total / 3 * 2, total).sorted().toArray();
        return Map.of(Metric.P50, steady[steady.length / 2], Metric.P99, steady[steady.length * 99 / 100]);
    }

    private Map<Metric, Double> idle(Run run, Backlog backlog) throws IOException {
        long records = (long) backlog.records() * IDLE_ROUTES;
        run.awaitRecords(records);
        Time.pause(Duration.ofSeconds((long) LIGHT_LOAD_STRETCH * options.seconds));
        Run.Sample from = run.sample();
        Time.pause(Duration.ofSeconds(options.seconds));
        Run.Sample to = run.sample();
        double memory = run.peakMebibytes();
        run.stopAndCheck(stage.payloads(backlog), records);
        return Map.of(
                Metric.IDLE_CPU,
                100 * (to.cpuSeconds() - from.cpuSeconds()) / (to.seconds() - from.seconds()),
                Metric.MEMORY,
                memory);
    }
}
