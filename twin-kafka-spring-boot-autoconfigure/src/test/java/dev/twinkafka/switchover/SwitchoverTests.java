package dev.twinkafka.switchover;

import static dev.twinkafka.switchover.Moving.ROUTES;
import static dev.twinkafka.switchover.Moving.awaitPossible;
import static dev.twinkafka.switchover.Moving.move;
import static dev.twinkafka.switchover.Moving.switchover;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.twinkafka.bridge.Rig;
import dev.twinkafka.internal.actuate.SwitchoverEndpoint;
import dev.twinkafka.internal.autoconfigure.switchover.SwitchoverKeys;
import dev.twinkafka.internal.provenance.Provenance;
import dev.twinkafka.mirror.Moves;
import dev.twinkafka.publish.KafkaPublisher;
import dev.twinkafka.test.LocalCluster;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.boot.actuate.endpoint.SecurityContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.event.EventListener;
import org.springframework.core.env.Environment;
import org.springframework.kafka.annotation.BackOff;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.annotation.PartitionOffset;
import org.springframework.kafka.annotation.RetryableTopic;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.support.Acknowledgment;
import org.springframework.kafka.support.KafkaUtils;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.util.Assert;
import org.springframework.util.CollectionUtils;

/** Applications in this JVM. The fault suite has them as processes, which it kills and freezes. */
class SwitchoverTests {

    @RegisterExtension
    final Rig rig = new Rig();

    private final AtomicInteger sent = new AtomicInteger();

    static class Reader {
        final List<String> values = new CopyOnWriteArrayList<>();
        final List<Switchover.Phase> phases = new CopyOnWriteArrayList<>();
        volatile Switchover.Phase failIn;

        @KafkaListener(topics = "${rig}out", groupId = "${rig}reader")
        void read(String value) {
            values.add(value);
        }

        @KafkaListener(id = "idle", topics = "${rig}out", groupId = "${rig}idle", autoStartup = "false")
        void never(String value) {
            values.add("idle");
        }

        @EventListener
        void on(SwitchoverEvent event) {
            phases.add(event.phase());
            Assert.state(event.phase() != failIn, "The database is away");
        }

        boolean stopped() {
            Switchover.Phase phase = CollectionUtils.lastElement(phases);
            return phase == Switchover.Phase.STOPPING_LISTENERS || phase == Switchover.Phase.HOLDING_SENDS;
        }
    }

    record Relay(KafkaTemplate<String, String> template) {
        @KafkaListener(topics = "${rig}in", groupId = "${rig}relay")
        void relay(String value) {
            template.send(KafkaUtils.getConsumerGroupId().replace("relay", "out"), "k", value);
        }
    }

    static class OwnFactories {
        @Bean
        KafkaTemplate<String, String> template(Environment environment) {
            Map<String, Object> settings =
                    Map.of("bootstrap.servers", environment.getProperty("spring.kafka.bootstrap-servers"));
            return new KafkaTemplate<>(
                    new DefaultKafkaProducerFactory<>(settings, new StringSerializer(), new StringSerializer()),
                    Map.of("linger.ms", 1));
        }

        @Bean
        DefaultKafkaConsumerFactory<String, String> consumerFactory(Environment environment) {
            return new DefaultKafkaConsumerFactory<>(
                    Map.of(
                            "bootstrap.servers",
                            environment.getProperty("spring.kafka.bootstrap-servers"),
                            "isolation.level",
                            "read_committed",
                            "auto.offset.reset",
                            "earliest",
                            "group.instance.id",
                            "fixed"),
                    new StringDeserializer(),
                    new StringDeserializer());
        }
    }

    @EnableScheduling
    static class Retrying {
        final List<String> attempts = new CopyOnWriteArrayList<>();

        @RetryableTopic(attempts = "2", backOff = @BackOff(delay = 8_000))
        @KafkaListener(topics = "${rig}in", groupId = "${rig}retrying")
        void read(ConsumerRecord<String, String> record) {
            attempts.add(record.value());
            Assert.state(record.topic().contains("retry"), "Not yet");
        }
    }

    static class Acknowledging {
        final List<String> values = new CopyOnWriteArrayList<>();

        @KafkaListener(topics = "${rig}in", groupId = "${rig}manual")
        void read(String value, Acknowledgment acknowledgment) {
            values.add(value);
            CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS).execute(acknowledgment::acknowledge);
        }
    }

    static class Slow {
        final List<String> values = new CopyOnWriteArrayList<>();
        volatile boolean slow = true;

        @KafkaListener(topics = "${rig}in", groupId = "${rig}slow")
        void read(String value) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(slow ? 500 : 0));
            values.add(value);
        }
    }

    static class Seeking {
        @KafkaListener(
                id = "seeker",
                topicPartitions =
                        @org.springframework.kafka.annotation.TopicPartition(
                                topic = "t",
                                partitionOffsets = @PartitionOffset(partition = "0", initialOffset = "0")))
        void read(String value) {}
    }

    private Rig.App member(List<Class<?>> beans, String... more) {
        return Moving.member(rig, beans, more);
    }

    private AutoCloseable keepSending(Function<String, Future<?>> send) {
        return keepSending(() -> true, send);
    }

    private AutoCloseable keepSending(BooleanSupplier when, Function<String, Future<?>> send) {
        ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();
        Future<?> sending = thread.scheduleWithFixedDelay(
                () -> {
                    if (when.getAsBoolean()) {
                        Rig.get(send.apply(Integer.toString(sent.getAndIncrement())));
                    }
                },
                0,
                10,
                TimeUnit.MILLISECONDS);
        return rig.closeLater(() -> {
            boolean failed = sending.isDone() && !sending.isCancelled();
            thread.shutdown();
            assertThat(thread.awaitTermination(1, TimeUnit.MINUTES) && !failed)
                    .as("no send failed")
                    .isTrue();
        });
    }

    @Test
    @SuppressWarnings("unchecked")
    void twoApplicationsMoveThereAndBackUnderLoadWithTransactionsAndFactoriesOfTheirOwn() throws Exception {
        String in = rig.topic(rig.a, "in", 1);
        String out = rig.topic(rig.a, "out", 2);
        rig.start(ROUTES);
        Rig.App shop = member(List.of(Reader.class, OwnFactories.class));
        member(List.of(Relay.class), "spring.kafka.producer.transaction-id-prefix=~tx-");
        Reader reader = shop.context().getBean(Reader.class);
        KafkaTemplate<String, String> template = shop.context().getBean("template", KafkaTemplate.class);
        KafkaPublisher publisher = shop.context().getBean(KafkaPublisher.class);
        // The relay's transaction for each record is slower than the sender, so the backlog needs a bound.
        AutoCloseable load = keepSending(
                () -> reader.stopped() || sent.get() - reader.values.size() < 50,
                value -> sent.get() % 2 == 0 ? template.send(in, value) : publisher.send(in, "k", value));
        await().until(() -> reader.values.size() > 20);

        move(shop, "secondary");
        int before = reader.values.size();
        Switchover newcomer = switchover(member(List.of()));
        await().until(() -> "secondary".equals(newcomer.status().activeCluster()));
        await().until(() -> reader.values.size() > before + 50);
        assertThat(rig.read(rig.b, out)).anyMatch(record -> Provenance.of(record) == null);
        assertThat(switchover(shop).status().warnings()).isEmpty();
        move(shop, "primary");
        int back = sent.get();
        await().until(() -> sent.get() > back + 20);
        load.close();

        await().untilAsserted(() -> assertThat(reader.values).isEqualTo(Rig.numbers(0, sent.get())));
        assertThat(rig.awaitValues(rig.b, out, sent.get())).isEqualTo(reader.values);
        assertThat(reader.phases)
                .hasSize(8)
                .startsWith(
                        Switchover.Phase.CHECKING,
                        Switchover.Phase.STOPPING_LISTENERS,
                        Switchover.Phase.HOLDING_SENDS,
                        Switchover.Phase.MOVED);
    }

    @Test
    void moveIsRefusedOrCalledOffWithItsReasonButNotForAnOutsideWriter() throws Exception {
        String out = rig.topic(rig.a, "out", 1);
        Rig.App shop = member(List.of(Reader.class));
        Reader reader = shop.context().getBean(Reader.class);
        assertThat(Rig.get(switchover(shop).moveTo("secondary")).reasons())
                .singleElement()
                .asString()
                .contains("No running route copies " + out);
        rig.start(ROUTES);
        awaitPossible(shop, "secondary");

        Producer<byte[], byte[]> open = rig.producer(rig.b, Map.of("transactional.id", rig.name("open")));
        open.initTransactions();
        open.beginTransaction();
        Rig.get(open.send(Rig.record(out, 0, "k", "open")));
        assertThat(Rig.get(switchover(shop).dryRun("secondary")).reasons().toString())
                .contains("On the secondary cluster, " + out + "-0 has an open transaction");
        open.abortTransaction();
        awaitPossible(shop, "secondary");
        Rig.App command = Moving.member(
                rig, List.of(SwitchoverKeys.Observer.class), Moving.and(ROUTES, "twin-kafka.auto-startup=false"));
        assertThat(Moves.status(command).groups())
                .as("status has the dry run's answer, once")
                .singleElement()
                .matches(group -> group.ready() && group.reason().contains("by a switchover"));

        reader.failIn = Switchover.Phase.HOLDING_SENDS;
        assertThat(Rig.get(switchover(shop).moveTo("secondary")).reasons())
                .singleElement()
                .asString()
                .contains("The database is away");
        reader.failIn = null;
        Producer<byte[], byte[]> stranger = rig.producer(rig.a, Map.of());
        AutoCloseable load = keepSending(value -> stranger.send(Rig.record(out, 0, "k", value)));
        move(shop, "secondary");
        int moved = sent.get();
        await().until(() -> sent.get() > moved + 20);
        load.close();

        await().untilAsserted(() -> assertThat(reader.values).isEqualTo(Rig.numbers(0, sent.get())));
        assertThat(switchover(shop).status().warnings()).isEmpty();
    }

    @Test
    void listenerThatWouldNeedMinutesForItsPollMovesInTheMiddleOfIt() {
        String in = rig.topic(rig.a, "in", 1);
        rig.send(rig.a, in, 0, Rig.numbers(0, 400));
        rig.start(ROUTES);
        Rig.App app = member(List.of(Slow.class));
        Slow listener = app.context().getBean(Slow.class);
        await().until(() -> !listener.values.isEmpty());

        move(app, "secondary");
        listener.slow = false;

        await().untilAsserted(() -> assertThat(listener.values).isEqualTo(Rig.numbers(0, 400)));
    }

    @Test
    void retryThatIsWaitingIsMadeOnceOnTheOtherCluster() {
        String in = rig.topic(rig.a, "in", 1);
        rig.start(ROUTES);
        Rig.App app = member(List.of(Retrying.class));
        Retrying retrying = app.context().getBean(Retrying.class);
        awaitPossible(app, "secondary");
        rig.send(rig.a, in, "once");
        await().until(() -> retrying.attempts.size() == 1);

        move(app, "secondary");

        await().until(() -> rig.committed(rig.b, rig.name("retrying-retry"), in + "-retry", 0) == 1);
        assertThat(retrying.attempts).containsExactly("once", "once");
    }

    @Test
    void moveWaitsForAcknowledgementsFromOtherThreadsAndRefusesConsumersThatItCannotStop() throws Exception {
        String in = rig.topic(rig.a, "in", 1);
        rig.start(ROUTES);
        Rig.App app = member(List.of(Acknowledging.class), "spring.kafka.listener.ack-mode=manual");
        awaitPossible(app, "secondary");
        try (Consumer<?, ?> stray = app.context()
                .getBean("kafkaConsumerFactory", ConsumerFactory.class)
                .createConsumer(rig.name("manual"), null)) {
            assertThat(stray.subscription()).isEmpty();
            assertThat(Rig.get(switchover(app).dryRun("secondary")).reasons())
                    .singleElement()
                    .asString()
                    .contains("outside any listener container");
        }
        AutoCloseable load =
                keepSending(value -> app.context().getBean(KafkaPublisher.class).send(in, value));

        move(app, "secondary");
        load.close();

        await().untilAsserted(() ->
                assertThat(app.context().getBean(Acknowledging.class).values).isEqualTo(Rig.numbers(0, sent.get())));
    }

    @Test
    void instanceThatReachesNeitherClusterStartsAndTakesNoneForActive() {
        String nowhere = "127.0.0.1:" + LocalCluster.freePort();
        Rig.App app = member(
                List.of(Reader.class),
                "spring.kafka.bootstrap-servers=" + nowhere,
                "secondary.kafka.bootstrap-servers=127.0.0.1:" + LocalCluster.freePort(),
                "kafka.health.timeout=200ms");

        assertThat(switchover(app).status())
                .extracting(Switchover.Status::phase, Switchover.Status::activeCluster)
                .containsExactly(Switchover.Phase.LEARNING, null);
        Switchover.Result asked = new SwitchoverEndpoint(null, SwitchoverKeys.requests(app.context()))
                .move(SecurityContext.NONE, "secondary", "another", true, null)
                .result();
        assertThat(asked.outcome()).isEqualTo(Switchover.Outcome.INCOMPLETE);
        assertThat(asked.reasons().get(0)).startsWith("It could not finish: ");
    }

    @Test
    void whatCannotFollowIsRefusedByName() {
        assertThatThrownBy(() -> member(List.of(Seeking.class)))
                .rootCause()
                .hasMessageContainingAll("'seeker' cannot follow", "initial offset");
        assertThatThrownBy(() -> member(List.of(), "twin-kafka.switchover.standby=lake"))
                .rootCause()
                .hasMessageContaining("twin-kafka.switchover.standby is 'lake'");
        assertThatThrownBy(() -> rig.start("twin-kafka.switchover.nam=x"))
                .hasMessageContaining("Did you mean 'switchover.name'");
    }
}
