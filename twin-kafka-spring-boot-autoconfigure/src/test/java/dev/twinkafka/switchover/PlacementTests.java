package dev.twinkafka.switchover;

import static dev.twinkafka.switchover.Moving.ROUTES;
import static dev.twinkafka.switchover.Moving.awaitPossible;
import static dev.twinkafka.switchover.Moving.awaitRefusal;
import static dev.twinkafka.switchover.Moving.container;
import static dev.twinkafka.switchover.Moving.move;
import static dev.twinkafka.switchover.Moving.switchover;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.twinkafka.bridge.Rig;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.LogPosition;
import dev.twinkafka.internal.place.SyncMark;
import dev.twinkafka.switchover.Moving.Billing;
import dev.twinkafka.test.LocalCluster;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.event.EventListener;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.util.Assert;

/** Each partition goes on at its first unprocessed record, whatever has become of the offsets and the logs. */
class PlacementTests {

    @RegisterExtension
    final Rig rig = new Rig();

    private final String orders = rig.name("orders");

    private final String group = rig.name("billing");

    private Rig.App shop;

    private Billing billing;

    private void startShop(String... settings) {
        shop = Moving.member(rig, List.of(Billing.class), settings);
        billing = shop.context().getBean(Billing.class);
    }

    private void awaitBilled(int count) {
        await().until(() -> billing.billed.size() >= count);
    }

    /** Whatever is wrongly read again comes before this. */
    private List<String> billedBeforeALastOrder(LocalCluster cluster, int partitions) {
        billing.slowFrom = Integer.MAX_VALUE;
        IntStream.range(0, partitions).forEach(partition -> rig.send(cluster, orders, partition, List.of("last")));
        await().pollInterval(Duration.ofMillis(200))
                .until(() -> Collections.frequency(billing.billed(), "last") == partitions);
        return billing.billed().stream().filter(order -> !order.equals("last")).toList();
    }

    private void billTwoPartitionsAndMove() {
        rig.topic(rig.a, "orders", 2);
        rig.send(rig.a, orders, 0, Rig.numbers(0, 100));
        rig.send(rig.a, orders, 1, Rig.numbers(100, 200));
        rig.start(ROUTES);
        startShop();
        awaitBilled(200);
        move(shop, "secondary");
    }

    @Test
    @Tag("slow")
    void quietPartitionIsNotReadAgainOnceTheOldClustersOffsetsAndTheNewOnesCopiesHaveExpired() {
        billTwoPartitionsAndMove();
        rig.send(rig.b, orders, 1, Rig.numbers(200, 210));
        awaitBilled(210);
        rig.deleteRecords(rig.b, orders, 100);
        Rig.get(rig.a.admin().deleteConsumerGroups(List.of(group)).all());

        move(shop, "primary");

        assertThat(billedBeforeALastOrder(rig.a, 2)).containsExactlyInAnyOrderElementsOf(Rig.numbers(0, 210));
    }

    @Test
    @Tag("slow")
    void forceBackDoesNotReadAQuietPartitionAgainWhoseOffsetHasExpired() {
        billTwoPartitionsAndMove();
        Rig.get(rig.a.admin().deleteConsumerGroups(List.of(group)).all());
        rig.send(rig.b, orders, 1, Rig.numbers(200, 210));
        await().until(() -> rig.committed(rig.a, group, orders, 1) == 110);
        assertThat(rig.committed(rig.a, group, orders, 0)).isEqualTo(100);

        assertThat(Rig.get(switchover(shop).force("primary")).outcome()).isEqualTo(Switchover.Outcome.MOVED);

        assertThat(billedBeforeALastOrder(rig.a, 2)).containsExactlyInAnyOrderElementsOf(Rig.numbers(0, 210));
    }

    @Test
    void routesRepeatsAreSkippedAlsoAfterARestartUntilTheGroupIsSentBack() {
        moveAheadOfRepeats(3_000);
        billing.slowFrom = Integer.MAX_VALUE;
        container(shop, "billing").stop();
        container(shop, "billing").start();

        await().until(() -> rig.committed(rig.b, group, orders, 0) == 4_000);
        assertThat(billing.billed()).isEqualTo(Rig.numbers(0, 3_000));

        container(shop, "billing").stop();
        billing.billed.clear();
        rig.commit(rig.b, group, orders, 0, 0);
        container(shop, "billing").start();
        assertThat(billedBeforeALastOrder(rig.b, 1)).hasSize(4_000);
    }

    @Test
    @Tag("slow")
    void repeatsFarAheadOfTheGroupAreSkippedAndCountAsProcessedOnTheWayBack() {
        moveAheadOfRepeats(211_000);
        rig.send(rig.b, orders, 0, Rig.numbers(211_000, 211_010));
        move(shop, "primary");
        move(shop, "secondary");

        assertThat(billedBeforeALastOrder(rig.b, 1)).isEqualTo(Rig.numbers(0, 211_010));
    }

    /** The route has copied the last 1,000 records twice, as after a kill, and the listener has hardly begun. */
    private void moveAheadOfRepeats(int count) {
        rig.topic(rig.a, "orders", 1);
        rig.send(rig.a, orders, 0, Rig.numbers(0, count));
        Rig.App routes = rig.start(ROUTES);
        rig.awaitCommitted(orders, 0, count);
        routes.close();
        rig.commit(rig.a, rig.group(), orders, 0, count - 1_000);
        rig.start(ROUTES);
        rig.awaitCommitted(orders, 0, count);
        startShop("billing=false");
        billing.slowFrom = 10;
        container(shop, "billing").start();
        awaitBilled(10);
        move(shop, "secondary");
        assertThat(billing.billed.size()).isLessThan(count - 1_000);
    }

    @ParameterizedTest
    @ValueSource(ints = {5, 25, 45})
    void moveBackAfterAForceRepeatsNothingMoreWhereverTheGroupStandsAmongStrandedRecords(int readSince) {
        rig.topic(rig.a, "orders", 1);
        rig.send(rig.a, orders, 0, Rig.numbers(0, 20));
        Rig.App routes = rig.start(ROUTES);
        startShop();
        await().until(() -> rig.committed(rig.b, group, orders, 0) == 20);
        routes.close();
        container(shop, "billing").pause();
        await().until(container(shop, "billing")::isContainerPaused);
        rig.send(rig.a, orders, 0, Rig.numbers(20, 40));
        assertThat(Rig.get(switchover(shop).force("secondary")).outcome()).isEqualTo(Switchover.Outcome.MOVED);
        rig.send(rig.b, orders, 0, Rig.numbers(40, 60));
        rig.start(ROUTES);
        rig.awaitValues(rig.b, orders, 60);
        rig.send(rig.b, orders, 0, Rig.numbers(60, 200));
        billing.slowFrom = 20 + readSince;
        container(shop, "billing").getContainerProperties().setPauseImmediate(true);
        container(shop, "billing").stop();
        container(shop, "billing").resume();
        container(shop, "billing").start();
        awaitBilled(20 + readSince);
        container(shop, "billing").pause();

        move(shop, "primary");

        container(shop, "billing").resume();
        assertThat(billedBeforeALastOrder(rig.a, 1)).containsExactlyInAnyOrderElementsOf(Rig.numbers(0, 200));
    }

    static class FailingFuture {

        final List<String> billed = new CopyOnWriteArrayList<>();

        final CompletableFuture<Void> stopping = new CompletableFuture<>();

        final AtomicInteger given = new AtomicInteger();

        @KafkaListener(topics = "${rig}orders", groupId = "${rig}billing")
        CompletableFuture<Void> bill(String order) {
            boolean fails = given.incrementAndGet() == 1;
            return stopping.thenRunAsync(
                    () -> {
                        Assert.state(!fails, "Not yet");
                        billed.add(order);
                    },
                    CompletableFuture.delayedExecutor(fails ? 100 : 600, TimeUnit.MILLISECONDS));
        }

        volatile Runnable beforeStopping;

        @EventListener
        void on(SwitchoverEvent event) {
            if (event.phase() == Switchover.Phase.STOPPING_LISTENERS) {
                beforeStopping.run();
                await().until(() -> given.get() == 3);
                stopping.complete(null);
            }
        }
    }

    @Test
    void recordWhoseFutureFailsDuringTheMoveIsTriedAgainOnTheOtherCluster() {
        rig.topic(rig.a, "orders", 1);
        rig.start(ROUTES);
        Rig.App app = Moving.member(rig, List.of(FailingFuture.class));
        FailingFuture listener = app.context().getBean(FailingFuture.class);
        Producer<byte[], byte[]> oneBatch = rig.producer(rig.a, Map.of("linger.ms", 60_000));
        listener.beforeStopping = () -> {
            Rig.numbers(0, 3).forEach(order -> oneBatch.send(Rig.record(orders, 0, "k", order)));
            oneBatch.flush();
        };

        move(app, "secondary");

        await().until(() -> listener.billed.containsAll(Rig.numbers(0, 3)));
    }

    @Test
    @SuppressWarnings("unchecked")
    void listenerThatIsAlwaysAheadOfTheRouteMovesAtTheFirstTry() throws Exception {
        rig.topic(rig.a, "orders", 6);
        rig.start(Moving.and(ROUTES, ".commit-interval=1s"));
        startShop();
        awaitPossible(shop, "secondary");
        KafkaTemplate<String, String> template = shop.context().getBean("kafkaTemplate", KafkaTemplate.class);
        AtomicInteger sent = new AtomicInteger();
        ScheduledExecutorService sender = Executors.newSingleThreadScheduledExecutor();
        rig.closeLater(sender::shutdownNow);
        sender.scheduleWithFixedDelay(
                () -> template.send(orders, sent.get() % 6, "k", Integer.toString(sent.getAndIncrement())),
                0,
                5,
                TimeUnit.MILLISECONDS);
        awaitBilled(20);

        assertThat(Rig.get(switchover(shop).moveTo("secondary")).reasons()).isEmpty();

        sender.shutdown();
        assertThat(sender.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
        template.flush();
        assertThat(billedBeforeALastOrder(rig.b, 6)).containsExactlyInAnyOrderElementsOf(Rig.numbers(0, sent.get()));
    }

    @Test
    void writeOfGroupSyncThatLandsAfterTheMovesDoesNotCount() {
        rig.topic(rig.a, "orders", 1);
        rig.send(rig.a, orders, 0, Rig.numbers(0, 50));
        rig.commit(rig.a, group, orders, 0, 30);
        Rig.App routes = rig.start(ROUTES);
        startShop("billing=false");
        move(shop, "secondary");
        routes.close();
        OffsetAndMetadata late = new SyncMark(1, List.of(1L), Map.of(0, 10L)).at(new LogPosition(10, null));
        Rig.get(rig.b
                .admin()
                .alterConsumerGroupOffsets(group, Map.of(new TopicPartition(orders, 0), late))
                .all());

        container(shop, "billing").start();

        assertThat(billedBeforeALastOrder(rig.b, 1)).isEqualTo(Rig.numbers(30, 50));
    }

    @Test
    void groupThatWasSentBackOnTheSourceIsMovedToThatPlace() {
        rig.topic(rig.a, "orders", 1);
        rig.send(rig.a, orders, 0, Rig.numbers(0, 50));
        rig.commit(rig.a, group, orders, 0, 40);
        rig.start(ROUTES);
        await().until(() -> rig.committed(rig.b, group, orders, 0) == 40);
        rig.commit(rig.a, group, orders, 0, 10);
        startShop("billing=false");

        move(shop, "secondary");

        container(shop, "billing").start();
        assertThat(billedBeforeALastOrder(rig.b, 1)).isEqualTo(Rig.numbers(10, 50));
    }

    @Test
    void unreadRecordThatTheRouteLeftOutIsRefusedAlsoForAGroupWithNoCommit() {
        rig.topic(rig.a, "orders", 1);
        rig.send(rig.a, orders, 0, Rig.numbers(0, 10));
        rig.start(Moving.and(ROUTES, ".start=latest"));
        rig.awaitCommitted(orders, 0, 10);
        rig.send(rig.a, orders, 0, Rig.numbers(10, 20));
        startShop("billing=false");

        awaitRefusal(shop, "secondary", "has yet to read " + orders + "-0@0", "the target does not have");

        container(shop, "billing").start();
        awaitPossible(shop, "secondary");
    }

    @Test
    @Tag("slow")
    void routeOfAnotherProcessThatChangesRecordsIsRefused() {
        rig.topic(rig.a, "orders", 1);
        rig.start(Moving.and(ROUTES, ".rules[0]=input.key(x) -> drop", ".rules[1]=default -> topic://{topic}"));
        rig.send(rig.a, orders, "1");
        startShop();

        awaitRefusal(shop, "secondary", "The route of the group " + rig.group(), "Use a plain route");
    }

    @Test
    void forcedGroupWithNoSyncedPositionSkipsNothing() {
        rig.topic(rig.a, "orders", 1);
        rig.start(".topics=~orders");
        startShop("spring.kafka.consumer.auto-offset-reset=latest");
        await().until(() -> rig.committed(rig.a, group, orders, 0) == 0);
        container(shop, "billing").pause();
        await().until(container(shop, "billing")::isContainerPaused);
        rig.send(rig.a, orders, 0, Rig.numbers(0, 10));
        rig.awaitValues(rig.b, orders, 10);

        assertThat(Rig.get(switchover(shop).force("secondary")).warnings())
                .anyMatch(warning -> warning.contains("no synced position in " + orders + "-0"));

        container(shop, "billing").resume();
        assertThat(billedBeforeALastOrder(rig.b, 1)).isEqualTo(Rig.numbers(0, 10));
    }

    @Test
    void applicationsOwnMetadataCrossesUnchangedAndARewindStillHolds() {
        rig.topic(rig.a, "orders", 1);
        rig.send(rig.a, orders, 0, Rig.numbers(0, 50));
        TopicPartition partition = new TopicPartition(orders, 0);
        java.util.function.Consumer<OffsetAndMetadata> commit = offset -> Rig.get(rig.a
                .admin()
                .alterConsumerGroupOffsets(group, Map.of(partition, offset))
                .all());
        Function<LocalCluster, String> stands = cluster -> Optional.ofNullable(new AdminCalls(cluster.admin())
                        .groups()
                        .committed(group)
                        .get(partition))
                .map(offset -> offset.offset() + " " + offset.metadata())
                .orElse("");
        commit.accept(new OffsetAndMetadata(30, "stream time 1\nwindow 7"));
        Rig.App out = rig.start(".topics=~orders", ".sync-groups=~billing");
        await().untilAsserted(() -> assertThat(stands.apply(rig.b)).isEqualTo("30 stream time 1\nwindow 7"));
        commit.accept(new OffsetAndMetadata(30, "stream time 2"));
        await().untilAsserted(() -> assertThat(stands.apply(rig.b)).isEqualTo("30 stream time 2"));
        out.close();

        commit.accept(new OffsetAndMetadata(10, "rewound"));
        Rig.App both = rig.start(ROUTES);
        await().until(() -> both.bridges().status("back").groups().stream()
                .anyMatch(position -> position.group().equals(group)));
        assertThat(stands.apply(rig.a)).isEqualTo("10 rewound");

        startShop("billing=false");
        move(shop, "secondary");
        assertThat(stands.apply(rig.b)).isEqualTo("10 rewound");
    }
}
