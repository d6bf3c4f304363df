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
import dev.twinkafka.bridge.RouteStatus;
import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.internal.operations.WrongRequestException;
import dev.twinkafka.internal.operations.move.ApplicationSwitchover;
import dev.twinkafka.internal.operations.move.Ties;
import dev.twinkafka.internal.place.Place;
import dev.twinkafka.internal.switchover.Census;
import dev.twinkafka.internal.switchover.Follower;
import dev.twinkafka.publish.KafkaPublisher;
import dev.twinkafka.test.LocalCluster;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.listener.AbstractConsumerSeekAware;

/** Names that move one at a time, while others read and write their topics on either cluster. */
@ResourceLock(Moving.ALSO_HEAVY)
class WavesTests {

    @RegisterExtension
    final Rig rig = new Rig();

    record Payments(KafkaTemplate<String, String> template) {
        @KafkaListener(topics = "${rig}orders", groupId = "${rig}payments")
        void pay(List<ConsumerRecord<String, String>> orders) {
            orders.forEach(
                    order -> template.send(order.topic().replace("orders", "payments"), order.key(), order.value()));
        }
    }

    /** It keeps what it has seen through a restart. */
    static class Shipping {
        final List<String> shipped = Collections.synchronizedList(new ArrayList<>());
        volatile long pause;

        @KafkaListener(id = "shipping", topics = "${rig}payments", groupId = "${rig}shipping")
        void ship(String payment) {
            shipped.add(payment);
            LockSupport.parkNanos(pause);
        }
    }

    /** Numbers its records, and sends each once the last is acknowledged. */
    private final class Writer implements AutoCloseable {
        private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();
        private final List<String> sent = Collections.synchronizedList(new ArrayList<>());
        private final Future<?> sending;
        private final String name;

        Writer(String name, BiFunction<String, String, Future<?>> send) {
            this.name = name;
            this.sending = thread.scheduleWithFixedDelay(
                    () -> {
                        String value = name + ":" + sent.size();
                        Rig.get(send.apply(name, value));
                        sent.add(value);
                    },
                    0,
                    20,
                    TimeUnit.MILLISECONDS);
            rig.closeLater(thread::shutdownNow);
        }

        @Override
        public void close() throws InterruptedException {
            assertThat(sending).as("no send failed").isNotDone();
            thread.shutdown();
            assertThat(thread.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
        }
    }

    private Writer outsider(String name, LocalCluster cluster, String topic, boolean transactional) {
        Producer<byte[], byte[]> producer =
                rig.producer(cluster, transactional ? Map.of("transactional.id", rig.name(name)) : Map.of());
        if (transactional) {
            producer.initTransactions();
        }
        return new Writer(name, (key, value) -> {
            if (transactional) {
                producer.beginTransaction();
            }
            Future<?> sent = producer.send(Rig.record(topic, 0, key, value));
            if (transactional) {
                producer.commitTransaction();
            }
            return sent;
        });
    }

    private Writer writer(String name, Rig.App app, String topic) {
        KafkaPublisher publisher = app.context().getBean(KafkaPublisher.class);
        return new Writer(name, (key, value) -> publisher.send(topic, key, value));
    }

    private Rig.App service(String name, List<Class<?>> beans, String... more) {
        return Moving.member(rig, beans, Moving.and(more, "twin-kafka.switchover.name=~" + name));
    }

    private Rig.App shipping(Shipping listener) {
        return Moving.member(
                rig,
                new SpringApplicationBuilder()
                        .initializers((GenericApplicationContext context) ->
                                context.registerBean(Shipping.class, () -> listener)),
                List.of(),
                "twin-kafka.switchover.name=~shipping");
    }

    private static Switchover.Result request(Rig.App app, String to, boolean dryRun, String... names) {
        return app.context().getBean(ApplicationSwitchover.class).requests().run(List.of(names), to, dryRun, false);
    }

    private static void assertEachOnceAndInOrder(Shipping shipping, Writer... writers) throws InterruptedException {
        for (Writer writer : writers) {
            writer.close();
        }
        await().untilAsserted(() -> assertThat(writers)
                .allSatisfy(writer -> assertThat(List.copyOf(shipping.shipped).stream()
                                .filter(value -> value.startsWith(writer.name + ":")))
                        .containsExactlyElementsOf(writer.sent)));
    }

    /** The one that {@code -Dmatrix.seed} picks, or both with {@code -Dmatrix.all}. */
    static Stream<String> copies() {
        List<String> all = List.of("batches", "records");
        return System.getProperty("matrix.all") != null
                ? all.stream()
                : Stream.of(all.get(Math.floorMod(Integer.getInteger("matrix.seed", 0), 2)));
    }

    @Tag("slow")
    @ParameterizedTest
    @MethodSource("copies")
    void chainedServicesMoveOneByOneAndBackWhileOthersWriteOnBothClusters(String copy) throws Exception {
        String topic = rig.topic(rig.a, "orders", 2);
        rig.topic(rig.b, "orders", 2);
        rig.topic(rig.a, "payments", 2);
        rig.topic(rig.b, "payments", 2);
        rig.start(Moving.and(ROUTES, ".copy=" + copy, "twin-kafka.routes.back.copy=" + copy));
        Shipping listener = new Shipping();
        Rig.App orders = service("orders", List.of());
        Rig.App payments = service(
                "payments",
                List.of(Payments.class),
                "spring.kafka.producer.transaction-id-prefix=~tx-",
                "spring.kafka.listener.type=batch");
        Rig.App shipping = shipping(listener);
        Writer[] writers = {
            writer("own", orders, topic), outsider("old", rig.a, topic, false), outsider("new", rig.b, topic, true)
        };
        await().until(() -> listener.shipped.size() > 30);

        move(shipping, "secondary");
        move(orders, "secondary");
        move(payments, "secondary");
        listener.pause = TimeUnit.MILLISECONDS.toNanos(50);
        move(orders, "primary");
        move(shipping, "primary");
        shipping.close();
        shipping = shipping(listener);
        move(payments, "primary");
        move(shipping, "secondary");
        listener.pause = 0;

        assertEachOnceAndInOrder(listener, writers);
        assertThat(List.of(orders, payments, shipping))
                .extracting(Moving::health)
                .containsOnly("UP");
    }

    @Test
    @Tag("slow")
    void listenerMovesAheadOfTheRouteBackAndSkipsWhatItHasHadThroughARestartAndTheWayBack() throws Exception {
        String topic = rig.topic(rig.a, "payments", 1);
        rig.topic(rig.b, "payments", 1);
        Rig.App routes = rig.start(ROUTES);
        Shipping listener = new Shipping();
        Rig.App shipping = shipping(listener);
        Writer[] writers = {outsider("old", rig.a, topic, true), outsider("new", rig.b, topic, true)};
        await().until(() -> listener.shipped.contains("new:5"));
        routes.bridges().pause("back");
        int before = listener.shipped.size();
        await().until(() -> listener.shipped.size() > before + 60);

        listener.pause = TimeUnit.MILLISECONDS.toNanos(200);
        move(shipping, "secondary");
        assertThat(shipping.context()
                        .getBean(Follower.class)
                        .logs()
                        .arrival()
                        .placesOf(rig.name("shipping"))
                        .values())
                .singleElement()
                .matches(place -> place.skipped() > 30 && place.skips().isEmpty());
        shipping.close();
        shipping = shipping(listener);
        routes.bridges().resume("back");
        move(shipping, "primary");
        listener.pause = 0;

        assertEachOnceAndInOrder(listener, writers);
    }

    /** It has read 50 records of the old cluster, whose copies lie after the one record that the new cluster has of its own. */
    private void moveAheadOfItsOwnRecords(String topic, Rig.App app, BooleanSupplier hasReadAll) {
        Rig.App routes = rig.start(ROUTES);
        awaitPossible(app, "secondary");
        await().until(() -> rig.committed(rig.b, rig.name("app.back"), topic, 0) == 0);
        routes.bridges().pause("back");
        await().until(() -> routes.bridges().status("back").state() == RouteStatus.State.PAUSED);
        rig.send(rig.b, topic, "own");
        rig.send(rig.a, topic, 0, Rig.numbers(0, 50));
        await().until(hasReadAll::getAsBoolean);
        move(app, "secondary");
    }

    static class Rewinding extends AbstractConsumerSeekAware {
        final List<String> seen = Collections.synchronizedList(new ArrayList<>());

        @KafkaListener(topics = "${rig}orders", groupId = "${rig}rewinding")
        void read(String value) {
            seen.add(value);
        }
    }

    @Test
    void runningListenerThatSeeksBackAfterItsSkipsGetsEveryRecord() {
        String topic = rig.topic(rig.a, "orders", 1);
        rig.topic(rig.b, "orders", 1);
        Rig.App app = service("shop", List.of(Rewinding.class));
        Rewinding listener = app.context().getBean(Rewinding.class);
        moveAheadOfItsOwnRecords(topic, app, () -> listener.seen.size() == 50);
        await().until(() ->
                app.context().getBean(Follower.class).logs().arrival().placesOf(rig.name("rewinding")).values().stream()
                        .noneMatch(Place::skipsAny));
        assertThat(listener.seen).hasSize(51).endsWith("own");

        listener.seekToBeginning();

        await().untilAsserted(() -> assertThat(listener.seen).hasSize(102));
    }

    @Test
    void transactionalListenerCommitsPastPollsThatAreSkippedWhole() {
        String topic = rig.topic(rig.a, "orders", 1);
        rig.topic(rig.b, "orders", 1);
        String paid = rig.topic(rig.a, "payments", 1);
        Rig.App app = service(
                "payments",
                List.of(Payments.class),
                "spring.kafka.producer.transaction-id-prefix=~tx-",
                "spring.kafka.listener.type=batch",
                "spring.kafka.consumer.max-poll-records=10");

        moveAheadOfItsOwnRecords(topic, app, () -> rig.committed(rig.a, rig.name("payments"), topic, 0) == 50);

        await().until(() -> rig.committed(rig.b, rig.name("payments"), topic, 0) == 51);
        assertThat(rig.awaitValues(rig.b, paid, 51)).doesNotHaveDuplicates().hasSize(51);
    }

    @Test
    @Tag("slow")
    void writersOfACompactedTopicAndNamesThatShareAGroupMoveOnlyAsOne() throws Exception {
        String prices = rig.topic(rig.a, "prices", 1, "cleanup.policy=compact");
        String events = rig.topic(rig.a, "payments", 1);
        rig.start(ROUTES);
        Shipping listener = new Shipping();
        Rig.App one = service("one", List.of());
        Rig.App two = service("two", List.of(Shipping.class));
        Rig.App three = shipping(listener);
        Writer first = writer("one", one, prices);
        Writer second = writer("two", two, prices);
        Writer ofEvents = writer("events", one, events);
        Writer stays = outsider("stays", rig.a, events, false);
        String[] all = {rig.name("one"), rig.name("shipping"), rig.name("two")};

        awaitRefusal(
                one,
                "secondary",
                prices + " is compacted and also written by " + all[2],
                "--name " + String.join(" --name ", all));
        awaitRefusal(three, "secondary", "is also in " + all[2]);
        Clusters both = one.context().getBean(Clusters.class);
        assertThat(Ties.of(Census.take(List.of(both.primary(), both.secondary())), both.primary())
                        .get(all[0]))
                .containsExactly(all[1], all[2]);
        assertThatThrownBy(() -> request(one, "secondary", true, "nobody"))
                .isInstanceOf(WrongRequestException.class)
                .hasMessageContainingAll("'nobody'", all[0]);
        try (Writer outsider = outsider("outsider", rig.a, prices, false)) {
            await().untilAsserted(() -> assertThat(
                            request(one, "secondary", true, all).reasons())
                    .singleElement()
                    .asString()
                    .contains("by a client without a switchover name"));
            assertThat(outsider.sent).isNotEmpty();
        }
        await().until(() -> request(one, "secondary", true, all).reasons().isEmpty());
        Switchover.Result result = request(one, "secondary", false, all);

        assertThat(result.outcome()).as("%s", result).isEqualTo(Switchover.Outcome.MOVED);
        assertThat(result.warnings()).singleElement().asString().contains("Other writers stay behind in " + events);
        assertThat(List.of(one, two, three))
                .extracting(app -> switchover(app).status().activeCluster())
                .containsOnly("secondary");
        for (Writer writer : List.of(first, second, ofEvents, stays)) {
            writer.close();
        }
        await().untilAsserted(() -> assertThat(Stream.of(listener, two.context().getBean(Shipping.class))
                        .flatMap(each -> List.copyOf(each.shipped).stream()))
                .containsExactlyInAnyOrderElementsOf(Stream.concat(ofEvents.sent.stream(), stays.sent.stream())
                        .toList()));
    }

    @Test
    void nameStaysWithItsClusterWhateverThatIsCalled() {
        Rig.App first = service("shop", List.of());
        await().until(() ->
                first.context().getBean(Follower.class).logs().standby().highest() != null);

        Rig.App swapped = service(
                "shop",
                List.of(),
                "spring.kafka.bootstrap-servers=" + rig.b.bootstrapServers(),
                "secondary.kafka.bootstrap-servers=" + rig.a.bootstrapServers());
        Rig.App elsewhere = service("shop", List.of(), "spring.kafka.bootstrap-servers=" + rig.b.bootstrapServers());

        await().until(() -> "secondary".equals(switchover(swapped).status().activeCluster()));
        await().until(() -> switchover(elsewhere)
                .status()
                .warnings()
                .toString()
                .contains("is none of those that this application can use"));
        assertThat(Moving.health(elsewhere)).isEqualTo("DOWN");
        assertThat(switchover(first).status().activeCluster()).isEqualTo("primary");
    }
}
