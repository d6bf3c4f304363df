package dev.twinkafka.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.twinkafka.autoconfigure.BridgesAutoConfiguration;
import dev.twinkafka.autoconfigure.ClustersAutoConfiguration;
import dev.twinkafka.autoconfigure.SchemaRegistryAutoConfiguration;
import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.cluster.admin.TopicSettings;
import dev.twinkafka.internal.operations.verify.Comparison;
import dev.twinkafka.internal.operations.verify.Verifier;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.runtime.BridgeEngine;
import dev.twinkafka.test.LocalCluster;
import dev.twinkafka.test.TwinClusters;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.ssl.SslAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.kafka.autoconfigure.KafkaAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;

/** One test's view of a pair of real clusters: its own topics, applications and clients, all closed after it. */
public final class Rig implements AfterEachCallback {

    private static final AtomicInteger NAMES = new AtomicInteger();

    static {
        Awaitility.setDefaultTimeout(Duration.ofSeconds(60));
        Awaitility.setDefaultPollInterval(Duration.ofMillis(50));
    }

    public final LocalCluster a;

    public final LocalCluster b;

    private final String prefix = "rig" + NAMES.incrementAndGet() + "x";

    private final Deque<AutoCloseable> open = new ArrayDeque<>();

    private final Map<LocalCluster, Producer<byte[], byte[]>> producers = new HashMap<>();

    public Rig() {
        this(TwinClusters.shared().primary(), TwinClusters.shared().secondary());
    }

    public Rig(LocalCluster a, LocalCluster b) {
        this.a = a;
        this.b = b;
    }

    /** A name that no other test uses. In settings, {@code ~} stands for the same prefix. */
    public String name(String suffix) {
        return prefix + suffix;
    }

    public String topic(LocalCluster cluster, String suffix, int partitions, String... settings) {
        Map<String, String> config = new HashMap<>();
        Arrays.stream(settings).map(setting -> setting.split("=", 2)).forEach(pair -> config.put(pair[0], pair[1]));
        cluster.createTopic(name(suffix), partitions, config);
        return name(suffix);
    }

    /** Settings that begin with a dot belong to the route {@code r}. */
    public App start(String... settings) {
        return start(List.of(), settings);
    }

    public App start(List<Class<?>> beans, String... settings) {
        return start(new SpringApplicationBuilder(), beans, settings);
    }

    public App start(SpringApplicationBuilder builder, List<Class<?>> beans, String... settings) {
        Map<String, String> all = new LinkedHashMap<>();
        all.put("spring.kafka.bootstrap-servers", a.bootstrapServers());
        all.put("secondary.kafka.bootstrap-servers", b.bootstrapServers());
        all.put("spring.application.name", name("app"));
        all.put("spring.main.web-application-type", "none");
        all.put("spring.main.banner-mode", "off");
        all.put("spring.main.log-startup-info", "false");
        all.put("kafka.flow.retry.backoff.ms", "20");
        all.put("rig", prefix);
        for (String setting : settings) {
            String[] pair = setting.replace("~", prefix).split("=", 2);
            all.put((setting.startsWith(".") ? "twin-kafka.routes.r" : "") + pair[0], pair[1]);
        }
        builder.sources(beans.contains(Full.class) ? new Class<?>[0] : new Class<?>[] {Lean.class})
                .sources(beans.toArray(Class<?>[]::new))
                .registerShutdownHook(false);
        App app = new App(builder.run(all.entrySet().stream()
                .map(entry -> "--" + entry.getKey() + "=" + entry.getValue())
                .toArray(String[]::new)));
        open.push(app);
        return app;
    }

    public String group() {
        return name("app") + ".r";
    }

    public <T extends AutoCloseable> T closeLater(T resource) {
        open.push(resource);
        return resource;
    }

    public Producer<byte[], byte[]> producer(LocalCluster cluster, Map<String, Object> extra) {
        Map<String, Object> settings = new HashMap<>(Map.of(
                "bootstrap.servers",
                cluster.bootstrapServers(),
                "max.request.size",
                20_000_000,
                "max.in.flight.requests.per.connection",
                1));
        settings.putAll(extra);
        return closeLater(new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer()));
    }

    public void send(LocalCluster cluster, List<ProducerRecord<byte[], byte[]>> records) {
        Producer<byte[], byte[]> producer = producers.computeIfAbsent(cluster, key -> producer(cluster, Map.of()));
        List<Future<RecordMetadata>> sent = records.stream().map(producer::send).toList();
        producer.flush();
        sent.forEach(Rig::get);
    }

    public void send(LocalCluster cluster, String topic, int partition, List<String> values) {
        send(
                cluster,
                values.stream()
                        .map(value -> record(topic, partition, "k" + value, value))
                        .toList());
    }

    public void send(LocalCluster cluster, String topic, String... values) {
        send(cluster, topic, 0, List.of(values));
    }

    /** Headers are given as name, value, name, value. */
    public static ProducerRecord<byte[], byte[]> record(
            String topic, int partition, String key, String value, String... headers) {
        ProducerRecord<byte[], byte[]> record = new ProducerRecord<>(topic, partition, bytes(key), bytes(value));
        for (int i = 0; i < headers.length; i += 2) {
            record.headers().add(headers[i], bytes(headers[i + 1]));
        }
        return record;
    }

    /** All that a committed read of the topic gives now, partition by partition; nothing if it does not exist. */
    public List<ConsumerRecord<byte[], byte[]>> read(LocalCluster cluster, String topic) {
        try (Consumer<byte[], byte[]> consumer = consumer(cluster, Map.of())) {
            List<TopicPartition> partitions = consumer.partitionsFor(topic).stream()
                    .map(info -> new TopicPartition(topic, info.partition()))
                    .toList();
            consumer.assign(partitions);
            Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
            List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
            while (partitions.stream().anyMatch(partition -> consumer.position(partition) < ends.get(partition))) {
                consumer.poll(Duration.ofMillis(20)).forEach(records::add);
            }
            records.sort(Comparator.comparingInt(ConsumerRecord::partition));
            return records;
        }
    }

    public Consumer<byte[], byte[]> consumer(LocalCluster cluster, Map<String, Object> extra) {
        Map<String, Object> settings = new HashMap<>(Map.of(
                "bootstrap.servers",
                cluster.bootstrapServers(),
                "isolation.level",
                "read_committed",
                "auto.offset.reset",
                "earliest",
                "allow.auto.create.topics",
                false,
                "fetch.max.wait.ms",
                10,
                "max.poll.records",
                10_000,
                "enable.auto.commit",
                false));
        settings.putAll(extra);
        return new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }

    public List<ConsumerRecord<byte[], byte[]>> awaitRecords(LocalCluster cluster, String topic, int count) {
        return await(count + " records in " + topic)
                .until(() -> read(cluster, topic), records -> records.size() >= count);
    }

    public List<String> awaitValues(LocalCluster cluster, String topic, int count) {
        return values(awaitRecords(cluster, topic, count));
    }

    /** The group's offset, or -1. */
    public long committed(LocalCluster cluster, String group, String topic, int partition) {
        OffsetAndMetadata offset = get(cluster.admin()
                        .listConsumerGroupOffsets(group)
                        .partitionsToOffsetAndMetadata())
                .get(new TopicPartition(topic, partition));
        return offset == null ? -1 : offset.offset();
    }

    public void awaitCommitted(String topic, int partition, long offset) {
        await().untilAsserted(() ->
                assertThat(committed(a, group(), topic, partition)).isEqualTo(offset));
    }

    public void commit(LocalCluster cluster, String group, String topic, int partition, long offset) {
        get(cluster.admin()
                .alterConsumerGroupOffsets(
                        group, Map.of(new TopicPartition(topic, partition), new OffsetAndMetadata(offset)))
                .all());
    }

    public void configure(LocalCluster cluster, String topic, String key, String value) {
        get(cluster.admin()
                .incrementalAlterConfigs(Map.of(
                        new ConfigResource(ConfigResource.Type.TOPIC, topic),
                        List.of(new AlterConfigOp(new ConfigEntry(key, value), AlterConfigOp.OpType.SET))))
                .all());
        await().until(() -> value.equals(setting(cluster, topic, key)));
    }

    public String setting(LocalCluster cluster, String topic, String key) {
        TopicSettings settings =
                new AdminCalls(cluster.admin()).settings(List.of(topic)).found().get(topic);
        return settings == null ? null : settings.values().get(key);
    }

    /** Zero if the topic does not exist. */
    public int partitions(LocalCluster cluster, String topic) {
        TopicInfo found =
                new AdminCalls(cluster.admin()).describe(List.of(topic)).found().get(topic);
        return found == null ? 0 : found.partitionCount();
    }

    public void deleteRecords(LocalCluster cluster, String topic, long before) {
        get(cluster.admin()
                .deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(before)))
                .all());
    }

    /** Returns once the topic is gone, or a broker has made it again for a producer. */
    public void delete(LocalCluster cluster, String topic) {
        TopicInfo before =
                new AdminCalls(cluster.admin()).describe(List.of(topic)).found().get(topic);
        get(cluster.admin().deleteTopics(List.of(topic)).all());
        await().until(() -> !new AdminCalls(cluster.admin())
                .describe(List.of(topic))
                .found()
                .containsValue(before));
    }

    public void recreate(LocalCluster cluster, String topic) {
        delete(cluster, topic);
        cluster.createTopic(topic, 1);
        producers.remove(cluster);
    }

    public static List<String> numbers(int from, int to) {
        return IntStream.range(from, to).mapToObj(Integer::toString).toList();
    }

    public static List<String> values(List<ConsumerRecord<byte[], byte[]>> records) {
        return records.stream().map(record -> text(record.value())).toList();
    }

    public static List<String> headers(ConsumerRecord<byte[], byte[]> record, String name) {
        List<String> values = new ArrayList<>();
        record.headers().headers(name).forEach(header -> values.add(text(header.value())));
        return values;
    }

    public static byte[] bytes(String text) {
        return text == null ? null : text.getBytes(UTF_8);
    }

    public static String text(byte[] bytes) {
        return bytes == null ? null : new String(bytes, UTF_8);
    }

    public static <T> T get(Future<T> future) {
        try {
            return future.get(60, TimeUnit.SECONDS);
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void afterEach(ExtensionContext context) throws Exception {
        while (!open.isEmpty()) {
            open.pop().close();
        }
    }

    /** A running application. */
    public record App(ConfigurableApplicationContext context) implements AutoCloseable {

        public Bridges bridges() {
            return context.getBean(Bridges.class);
        }

        public RouteStatus status() {
            return bridges().status("r");
        }

        public RouteStatus awaitStatus(Predicate<RouteStatus> wanted) {
            return await().until(this::status, wanted);
        }

        public RouteStatus awaitState(RouteStatus.State state) {
            return awaitStatus(status -> status.state() == state);
        }

        /** Compares a topic of the route {@code r} with its copy, and waits for no transaction. */
        public Comparison verify(String topic) {
            Route route = context.getBean(BridgeEngine.class).routes().stream()
                    .filter(each -> each.id().equals("r"))
                    .findFirst()
                    .orElseThrow();
            Clusters clusters = context.getBean(Clusters.class);
            await().until(() -> clusters.primary().identity().isPresent()
                    && clusters.secondary().identity().isPresent());
            try (Verifier verifier = new Verifier(route, clusters, Duration.ZERO, null)) {
                return verifier.compare(clusters.get(route.from())
                        .readingAdmin()
                        .describe(List.of(topic))
                        .found()
                        .get(topic));
            }
        }

        public String health() {
            return context.getBean("bridgesHealthIndicator", HealthIndicator.class)
                    .health()
                    .getStatus()
                    .getCode();
        }

        public HttpResponse<String> http(String method, String path) throws Exception {
            URI uri =
                    URI.create("http://127.0.0.1:" + context.getEnvironment().getProperty("local.server.port") + path);
            return HttpClient.newHttpClient()
                    .send(
                            HttpRequest.newBuilder(uri)
                                    .method(method, HttpRequest.BodyPublishers.noBody())
                                    .build(),
                            HttpResponse.BodyHandlers.ofString());
        }

        @Override
        public void close() {
            context.close();
        }
    }

    @ImportAutoConfiguration({
        ClustersAutoConfiguration.class,
        KafkaAutoConfiguration.class,
        SslAutoConfiguration.class,
        SchemaRegistryAutoConfiguration.class,
        BridgesAutoConfiguration.class
    })
    static class Lean {}

    /** Name it among the beans for all of Boot's auto-configuration: the web server, metrics and tracing. */
    @EnableAutoConfiguration(excludeName = "org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration")
    public static class Full {}
}
