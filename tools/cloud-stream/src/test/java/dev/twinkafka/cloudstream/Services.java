package dev.twinkafka.cloudstream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.twinkafka.switchover.Switchover;
import dev.twinkafka.test.TwinClusters;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import java.util.function.IntSupplier;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.health.actuate.endpoint.HealthEndpoint;
import org.springframework.context.ConfigurableApplicationContext;

/** One test's applications on a pair of real clusters, with a route each way. All are closed after it. */
final class Services implements AfterEachCallback {

    private static final AtomicInteger NAMES = new AtomicInteger();

    static {
        Awaitility.setDefaultTimeout(Duration.ofSeconds(90));
    }

    TwinClusters clusters = TwinClusters.shared();

    private final String prefix = "e" + NAMES.incrementAndGet() + "x";
    private final Deque<AutoCloseable> open = new ArrayDeque<>();

    @EnableAutoConfiguration
    static class Application {}

    /** For a test that stops one. */
    void useOwnClusters() {
        clusters = TwinClusters.start();
        open.push(clusters);
    }

    /** In names and settings, {@code ~} stands for a prefix that no other test uses. */
    String name(String text) {
        return text.replace("~", prefix);
    }

    void topics(String... names) {
        for (String topic : names) {
            clusters.primary().createTopic(name(topic), 2);
            clusters.secondary().createTopic(name(topic), 2);
        }
    }

    ConfigurableApplicationContext routes() {
        return start(
                Application.class,
                "spring.cloud.stream.function.autodetect=false",
                "twin-kafka.routes.there.topic-pattern=(error[.])?~.*",
                "twin-kafka.routes.there.sync-groups=~.*",
                "twin-kafka.routes.back.from=secondary",
                "twin-kafka.routes.back.topic-pattern=(error[.])?~.*",
                "twin-kafka.routes.back.sync-groups=~.*");
    }

    /** Settings that begin with a dot are Cloud Stream's. */
    ConfigurableApplicationContext member(Class<?> beans, String... settings) {
        return start(
                beans,
                Stream.concat(
                                Stream.of(
                                        "twin-kafka.switchover.name=~shop",
                                        "spring.kafka.consumer.isolation-level=read_committed",
                                        "spring.kafka.consumer.fetch-max-wait=50ms",
                                        "spring.kafka.consumer.heartbeat-interval=300ms",
                                        "management.endpoint.health.show-components=always",
                                        ".default-binder=kafka",
                                        ".kafka.binder.configuration.key.serializer=org.apache.kafka.common.serialization.ByteArraySerializer",
                                        ".kafka.binder.configuration.value.serializer=org.apache.kafka.common.serialization.ByteArraySerializer"),
                                Stream.of(settings))
                        .toArray(String[]::new));
    }

    private ConfigurableApplicationContext start(Class<?> beans, String... settings) {
        Map<String, String> all = new LinkedHashMap<>(clusters.properties());
        all.putAll(Map.of(
                "spring.application.name",
                name("~app"),
                "spring.main.web-application-type",
                "none",
                "spring.main.banner-mode",
                "off"));
        for (String setting : settings) {
            String[] pair = name(setting).split("=", 2);
            all.put((setting.startsWith(".") ? "spring.cloud.stream" : "") + pair[0], pair[1]);
        }
        ConfigurableApplicationContext app = new SpringApplicationBuilder(Application.class, beans)
                .registerShutdownHook(false)
                .run(all.entrySet().stream()
                        .map(entry -> "--" + entry.getKey() + "=" + entry.getValue())
                        .toArray(String[]::new));
        open.push(app);
        return app;
    }

    static Switchover.Result dryRun(ConfigurableApplicationContext app, String to) {
        return app.getBean(Switchover.class).dryRun(to).join();
    }

    /** A dry run passes once the routes have begun and the groups have joined. */
    static void awaitPossible(ConfigurableApplicationContext app, String to) {
        await().untilAsserted(() -> assertThat(dryRun(app, to).reasons()).isEmpty());
    }

    static void move(ConfigurableApplicationContext app, String to) {
        awaitPossible(app, to);
        assertThat(app.getBean(Switchover.class).moveTo(to).join())
                .extracting(Switchover.Result::reasons, Switchover.Result::outcome)
                .containsExactly(List.of(), Switchover.Outcome.MOVED);
    }

    static String health(ConfigurableApplicationContext app, String binder) {
        return app.getBean(HealthEndpoint.class)
                .healthForPath("binders", binder)
                .getStatus()
                .getCode();
    }

    /** Whether a client wrote it on the cluster that it was read from, and no route. */
    static boolean isOriginal(ConsumerRecord<?, ?> record) {
        return record.headers().lastHeader("twin.provenance") == null;
    }

    /** Sends numbers while it moves an application there and back, and returns how many. */
    int thereAndBack(
            ConfigurableApplicationContext app, IntConsumer send, Runnable onSecondary, IntSupplier processed) {
        AtomicInteger sent = new AtomicInteger();
        AtomicInteger seen = new AtomicInteger();
        AtomicBoolean sending = new AtomicBoolean(true);
        CompletableFuture<Void> writer = CompletableFuture.runAsync(
                () -> {
                    while (sending.get()) {
                        // A slow machine is not to build up a backlog for ever.
                        if (sent.get() < seen.get() + 100) {
                            send.accept(sent.getAndIncrement());
                        } else {
                            seen.set(processed.getAsInt());
                        }
                        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(50));
                    }
                },
                work -> new Thread(work).start());
        Runnable awaitWork = () -> {
            int wanted = sent.get() + 20;
            await().until(() -> writer.isDone() || processed.getAsInt() > wanted);
        };
        try {
            awaitWork.run();
            move(app, "secondary");
            awaitWork.run();
            onSecondary.run();
            move(app, "primary");
            awaitWork.run();
        } finally {
            sending.set(false);
        }
        writer.join();
        return sent.get();
    }

    @Override
    public void afterEach(ExtensionContext context) throws Exception {
        while (!open.isEmpty()) {
            open.pop().close();
        }
    }
}
