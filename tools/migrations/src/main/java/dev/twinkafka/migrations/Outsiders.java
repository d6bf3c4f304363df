package dev.twinkafka.migrations;

import dev.twinkafka.faults.lab.Time;
import dev.twinkafka.migrations.services.Bursts;
import dev.twinkafka.migrations.services.Marking;
import dev.twinkafka.migrations.witness.Journal;
import dev.twinkafka.migrations.witness.Reader;
import dev.twinkafka.migrations.witness.Topics;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The clients that do not take the starter: a writer of each topic, and a consumer of the orders. */
final class Outsiders implements AutoCloseable {

    static final Reader MAILER =
            new Reader("mailer", Topics.ORDERS + ".mailer", Topics.ORDERS, true, Reader.Output.NONE);

    private static final Logger LOG = LoggerFactory.getLogger(Outsiders.class);

    /** A client's thread, which is told to end by a flag. */
    record Running(AtomicBoolean goesOn, CompletableFuture<Void> thread) {
        static Running of(String name, Consumer<BooleanSupplier> work) {
            AtomicBoolean goesOn = new AtomicBoolean(true);
            return new Running(goesOn, Time.background(name, () -> work.accept(goesOn::get)));
        }

        void stop() {
            goesOn.set(false);
            Time.result(thread);
        }
    }

    private final Path journals;
    private final Map<String, Running> writers = new HashMap<>();
    private final AtomicInteger lives = new AtomicInteger();
    private @Nullable Running mailer;
    private Site mailerSite;

    Outsiders(Path journals, Site first) {
        this.journals = journals;
        this.mailerSite = first;
        try (Producer<String, String> producer = producer(first)) {
            for (String topic : Topics.INPUTS) {
                Bursts early = new Bursts(journals, Topics.EARLY_WRITER, topic);
                send(
                        producer,
                        early,
                        IntStream.range(0, 20)
                                .mapToObj(number -> Topics.EARLY_WRITER + ":" + number)
                                .toList());
            }
        }
        Topics.INPUTS.forEach(topic -> startWriter(topic, first));
        startMailer(first);
    }

    private static Producer<String, String> producer(Site site) {
        return new KafkaProducer<>(
                Map.of("bootstrap.servers", site.brokers().direct()), new StringSerializer(), new StringSerializer());
    }

    private static void send(Producer<String, String> producer, Bursts bursts, List<String> ids) {
        bursts.each(ids, id -> {
            CompletableFuture<RecordMetadata> sent = new CompletableFuture<>();
            producer.send(bursts.recordOf(id), (stored, error) -> {
                if (error == null) {
                    sent.complete(stored);
                } else {
                    sent.completeExceptionally(error);
                }
            });
            return sent;
        });
    }

    /** Under a new name, since its order is not kept from one cluster to the other. */
    void startWriter(String topic, Site site) {
        Bursts bursts = new Bursts(journals, "feed-" + lives.incrementAndGet(), topic);
        writers.put(topic, Running.of("feed", goesOn -> {
            try (Producer<String, String> producer = producer(site)) {
                bursts.write(goesOn, ids -> send(producer, bursts, ids));
            }
        }));
    }

    void stopWriter(String topic) {
        Optional.ofNullable(writers.remove(topic)).ifPresent(Running::stop);
    }

    private static KafkaConsumer<String, String> consumer(Site site, String group) {
        return new KafkaConsumer<>(
                Map.of(
                        "bootstrap.servers",
                        site.brokers().direct(),
                        "group.id",
                        group,
                        "group.protocol",
                        "classic",
                        "isolation.level",
                        "read_committed",
                        "auto.offset.reset",
                        "earliest",
                        "enable.auto.commit",
                        false),
                new StringDeserializer(),
                new Marking());
    }

    void startMailer(Site site) {
        Journal journal = new Journal(journals, MAILER.service() + "-" + lives.incrementAndGet());
        mailerSite = site;
        mailer = Running.of("mailer", goesOn -> {
            try (KafkaConsumer<String, String> consumer = consumer(site, MAILER.group())) {
                consumer.subscribe(List.of(MAILER.topic()));
                for (boolean committed = true; goesOn.getAsBoolean() || !committed; ) {
                    ConsumerRecords<String, String> records = consumer.poll(Duration.ofMillis(200));
                    records.forEach(record -> Marking.process(journal, MAILER.group(), record.value()));
                    committed = (committed && records.isEmpty()) || commit(consumer);
                }
            }
        });
    }

    private static boolean commit(KafkaConsumer<String, String> consumer) {
        try {
            consumer.commitSync(Duration.ofSeconds(5));
            return true;
        } catch (RetriableException | CommitFailedException | RebalanceInProgressException e) {
            LOG.info("The mailer will commit again: {}", e.toString());
            return false;
        }
    }

    /** Returns its cluster, where it has committed all that it has processed. */
    Site stopMailer() {
        Optional.ofNullable(mailer).ifPresent(Running::stop);
        mailer = null;
        return mailerSite;
    }

    Site mailerSite() {
        return mailerSite;
    }

    /** Joins a group, and commits nothing. Returns once it is a member. */
    static Running stray(Site site, Reader reader) {
        CompletableFuture<Void> joined = new CompletableFuture<>();
        Running stray = Running.of("stray", goesOn -> {
            try (KafkaConsumer<String, String> consumer = consumer(site, reader.group())) {
                consumer.subscribe(List.of(reader.topic()));
                while (goesOn.getAsBoolean()) {
                    if (!consumer.poll(Duration.ofMillis(200)).isEmpty()) {
                        joined.complete(null);
                    }
                }
            }
        });
        Time.result(CompletableFuture.anyOf(joined, stray.thread())
                .orTimeout(Estate.PATIENCE.toSeconds(), TimeUnit.SECONDS));
        return stray;
    }

    @Override
    public void close() {
        Stream.concat(writers.values().stream(), Stream.ofNullable(mailer))
                .forEach(client -> client.goesOn().set(false));
    }
}
