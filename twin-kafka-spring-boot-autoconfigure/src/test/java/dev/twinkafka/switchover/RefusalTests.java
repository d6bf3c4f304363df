package dev.twinkafka.switchover;

import static dev.twinkafka.switchover.Moving.ROUTES;
import static dev.twinkafka.switchover.Moving.awaitPossible;
import static dev.twinkafka.switchover.Moving.awaitRefusal;
import static dev.twinkafka.switchover.Moving.container;
import static dev.twinkafka.switchover.Moving.member;
import static dev.twinkafka.switchover.Moving.move;
import static dev.twinkafka.switchover.Moving.switchover;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.twinkafka.bridge.Rig;
import dev.twinkafka.switchover.Moving.Billing;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import org.aopalliance.intercept.MethodInterceptor;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.boot.kafka.autoconfigure.DefaultKafkaProducerFactoryCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.event.EventListener;
import org.springframework.core.env.Environment;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.listener.AbstractConsumerSeekAware;
import org.springframework.kafka.listener.ConsumerAwareRebalanceListener;
import org.springframework.kafka.listener.ConsumerSeekAware;
import org.springframework.kafka.support.Acknowledgment;

/** The cells of the listener matrix that cannot move, and what a move that is called off leaves behind. */
class RefusalTests {

    @RegisterExtension
    final Rig rig = new Rig();

    static class OwnOffsets implements ConsumerSeekAware {

        final Map<TopicPartition, Long> stored = new ConcurrentHashMap<>();

        @KafkaListener(id = "own", topics = "${rig}orders", groupId = "${rig}own")
        void read(String value) {}

        @Override
        public void onPartitionsAssigned(Map<TopicPartition, Long> assignments, ConsumerSeekCallback callback) {
            stored.forEach((partition, offset) -> callback.seek(partition.topic(), partition.partition(), offset));
        }
    }

    static class SeekingOnRebalance implements ConsumerAwareRebalanceListener {

        @Override
        public void onPartitionsAssigned(Consumer<?, ?> consumer, Collection<TopicPartition> partitions) {
            Optional.of(partitions).ifPresent(consumer::seekToEnd);
        }
    }

    static class SeekingOutOfSight implements ConsumerAwareRebalanceListener {

        final BiConsumer<Consumer<?, ?>, Collection<TopicPartition>> elsewhere = Consumer::seekToEnd;

        @Override
        public void onPartitionsAssigned(Consumer<?, ?> consumer, Collection<TopicPartition> partitions) {
            elsewhere.accept(consumer, partitions);
        }
    }

    static class SeekingOnDemand extends AbstractConsumerSeekAware {

        @KafkaListener(topics = "${rig}orders", groupId = "${rig}demand")
        void read(String value) {}

        @Override
        public void onPartitionsAssigned(Map<TopicPartition, Long> assignments, ConsumerSeekCallback callback) {
            super.onPartitionsAssigned(assignments, callback);
        }

        void replay() {
            seekToBeginning();
        }
    }

    static class WithItsOwnTemplate {

        final KafkaTemplate<String, String> template;

        WithItsOwnTemplate(Environment environment) {
            template = new KafkaTemplate<>(new DefaultKafkaProducerFactory<>(
                    Map.of("bootstrap.servers", environment.getProperty("spring.kafka.bootstrap-servers"))));
        }
    }

    static class Forgetful {

        @KafkaListener(id = "forgetful", topics = "${rig}orders", groupId = "${rig}forgetful")
        void read(String value, Acknowledgment acknowledgment) {}
    }

    static class Hanging {

        final List<String> values = new CopyOnWriteArrayList<>();

        final CountDownLatch release = new CountDownLatch(1);

        volatile Runnable beforeStopping = () -> {};

        volatile boolean flushHangs;

        @KafkaListener(id = "hanging", topics = "${rig}orders", groupId = "${rig}hanging", concurrency = "3")
        void read(String value) throws InterruptedException {
            values.add(value);
            if (value.equals("hang")) {
                release.await();
            }
        }

        @EventListener
        void on(SwitchoverEvent event) {
            if (event.phase() == Switchover.Phase.STOPPING_LISTENERS) {
                beforeStopping.run();
            }
        }

        @Bean
        @SuppressWarnings("unchecked")
        DefaultKafkaProducerFactoryCustomizer hangingFlush() {
            return factory -> ((DefaultKafkaProducerFactory<Object, Object>) factory).addPostProcessor(producer -> {
                ProxyFactory proxy = new ProxyFactory(producer);
                proxy.addAdvice((MethodInterceptor) call -> {
                    while (flushHangs && call.getMethod().getName().equals("flush")) {
                        Thread.interrupted();
                        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(50));
                    }
                    return call.proceed();
                });
                return (Producer<Object, Object>) proxy.getProxy();
            });
        }
    }

    @Test
    void listenerThatSeeksWhenAssignedFailsStartUpEvenBeforeItHasOffsetsToSeekTo() {
        assertThatThrownBy(() -> member(rig, List.of(OwnOffsets.class)))
                .rootCause()
                .hasMessageContainingAll(
                        "'own' cannot follow",
                        "OwnOffsets seeks when it is assigned",
                        "Let its group's offsets position it");
        assertThatThrownBy(() -> member(rig, List.of(Billing.class, SeekingOnRebalance.class)))
                .rootCause()
                .hasMessageContainingAll("'billing' cannot follow", "SeekingOnRebalance seeks");
    }

    @Test
    void whatStartUpCannotSeeIsRefusedByTheDryRun() {
        rig.topic(rig.a, "orders", 1);
        rig.start(ROUTES);
        Rig.App app = member(rig, List.of(Billing.class, SeekingOutOfSight.class, WithItsOwnTemplate.class));

        awaitRefusal(
                app,
                "secondary",
                "The listener 'billing'",
                "seeks when it is assigned",
                "WithItsOwnTemplate' holds a Kafka template");
    }

    @Test
    void listenerThatOwesAnAcknowledgementIsRefusedAndOneThatSeeksOnlyOnDemandIsNot() {
        String orders = rig.topic(rig.a, "orders", 1);
        rig.start(ROUTES);
        Rig.App app = member(
                rig,
                List.of(Forgetful.class, SeekingOnDemand.class),
                "spring.kafka.listener.ack-mode=manual",
                "twin-kafka.switchover.timeout=4s");
        awaitPossible(app, "secondary");
        rig.send(rig.a, orders, "1");

        awaitRefusal(app, "secondary", "The listener 'forgetful'", "has not acknowledged " + orders + "-0@0");
    }

    @Test
    @Tag("slow")
    void listenerThatSleepsBetweenPollsForLongerThanAMoveMayTakeIsRefused() {
        rig.topic(rig.a, "orders", 1);
        rig.start(ROUTES);
        Rig.App app = member(
                rig,
                List.of(Billing.class),
                "spring.kafka.listener.idle-between-polls=2m",
                "spring.kafka.listener.poll-timeout=100ms",
                "twin-kafka.switchover.timeout=2s");

        awaitRefusal(
                app, "secondary", "The listener 'billing'", "has not come back", "raise twin-kafka.switchover.timeout");
    }

    @Test
    void targetThatHasLostItsCopiesIsRefusedAlthoughNothingIsBehind() {
        String orders = rig.topic(rig.a, "orders", 1);
        rig.send(rig.a, orders, "0");
        Rig.App routes = rig.start(ROUTES);
        Rig.App app = member(rig, List.of(Billing.class), "twin-kafka.switchover.timeout=3s");
        awaitPossible(app, "secondary");
        routes.close();
        // It stands for an instance of the route that has yet to notice.
        Consumer<byte[], byte[]> frozen =
                rig.closeLater(rig.consumer(rig.a, Map.of("group.id", rig.group(), "enable.auto.commit", false)));
        frozen.subscribe(List.of(orders));
        await().pollInSameThread()
                .until(() -> frozen.poll(Duration.ofMillis(50)).isEmpty()
                        && !frozen.assignment().isEmpty());

        rig.recreate(rig.b, orders);

        awaitRefusal(app, "secondary", orders + " was deleted or truncated on the target");
    }

    @Test
    void instanceOfAnOlderReleaseIsRefused() {
        rig.topic(rig.a, "orders", 1);
        rig.start(ROUTES);
        Rig.App app = member(rig, List.of(Billing.class));
        awaitPossible(app, "secondary");
        rig.a.send("__twin-control", "twin1 member " + rig.name("shop") + " pod-1", "1 till instance 0  NONE ");

        awaitRefusal(app, "secondary", "till (pod-1) runs an older release");
    }

    @Test
    @SuppressWarnings("unchecked")
    @Tag("slow")
    void threadOrFlushThatHangsCallsTheMoveOffAndAllElseWorksOn() {
        String orders = rig.topic(rig.a, "orders", 3);
        rig.start(ROUTES);
        Rig.App app = member(rig, List.of(Hanging.class), "twin-kafka.switchover.timeout=6s");
        Hanging listener = app.context().getBean(Hanging.class);
        rig.closeLater(listener.release::countDown);
        await().until(() -> container(app, "hanging").getAssignmentsByClientId().values().stream()
                        .filter(partitions -> partitions.size() == 1)
                        .count()
                == 3);
        Rig.get(app.context().getBean("kafkaTemplate", KafkaTemplate.class).send(orders, "0"));
        awaitPossible(app, "secondary");

        listener.beforeStopping = () -> listener.flushHangs = true;
        assertThat(Rig.get(switchover(app).moveTo("secondary")).outcome()).isEqualTo(Switchover.Outcome.CALLED_OFF);
        rig.send(rig.a, orders, "1");
        await().until(() -> listener.values.contains("1"));
        listener.flushHangs = false;

        listener.beforeStopping = () -> {
            rig.send(rig.a, orders, "hang");
            await().until(() -> listener.values.contains("hang"));
        };
        Switchover.Result result = Rig.get(switchover(app).moveTo("secondary"));
        assertThat(result.outcome()).isEqualTo(Switchover.Outcome.CALLED_OFF);
        rig.send(rig.a, orders, 1, List.of("2"));
        rig.send(rig.a, orders, 2, List.of("3"));
        await().until(() -> listener.values.containsAll(List.of("2", "3")));
        awaitRefusal(app, "secondary", "The listener 'hanging'", "has not come back from one record for");

        listener.beforeStopping = () -> {};
        listener.release.countDown();
        rig.send(rig.a, orders, "4");
        move(app, "secondary");
        await().untilAsserted(
                        () -> assertThat(listener.values).containsExactlyInAnyOrder("0", "1", "hang", "2", "3", "4"));
    }
}
