package dev.twinkafka.benchmark;

import dev.twinkafka.faults.lab.Brokers;
import dev.twinkafka.faults.lab.Time;
import dev.twinkafka.switchover.Switchover;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.listener.MessageListener;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.util.Assert;

/**
 * One instance with a switchover name, and its routes each way. It writes numbers to all its partitions in turn, and
 * each of its groups listens to topics of its own.
 */
final class Shop implements AutoCloseable {

    /** @param topics of each group */
    record Size(String name, int groups, int topics, int partitions) {

        List<String> topicsOf(int group) {
            return IntStream.range(0, topics)
                    .mapToObj(topic -> name + "." + group + "." + topic)
                    .toList();
        }

        int allPartitions() {
            return groups * topics * partitions;
        }
    }

    private final List<TopicPartition> partitions = new ArrayList<>();
    private final ConfigurableApplicationContext routes;
    private final ConfigurableApplicationContext application;
    private final KafkaTemplate<String, String> template;
    private final List<MessageListenerContainer> listeners = new ArrayList<>();

    /** The number that each partition's listener is to get next. */
    private final AtomicLongArray next;

    private final AtomicLong received = new AtomicLong();
    private final AtomicReference<@Nullable String> fault = new AtomicReference<>();
    private long sent;

    @SuppressWarnings("unchecked")
    Shop(TwoClusters clusters, Size size) {
        for (int group = 0; group < size.groups(); group++) {
            List<NewTopic> topics = size.topicsOf(group).stream()
                    .map(topic -> new NewTopic(topic, size.partitions(), (short) 1))
                    .toList();
            clusters.both().stream()
                    .map(cluster -> cluster.admin().createTopics(topics).all())
                    .toList()
                    .forEach(Time::result);
            List<TopicPartition> made = topics.stream()
                    .flatMap(topic -> Brokers.partitions(topic.name(), size.partitions()).stream())
                    .toList();
            clusters.both().forEach(cluster -> cluster.ends(made));
            partitions.addAll(made);
        }
        next = new AtomicLongArray(LongStream.range(0, partitions.size()).toArray());
        application = clusters.start(List.of(
                "--twin-kafka.switchover.name=" + size.name(), "--spring.kafka.consumer.auto-offset-reset=earliest"));
        routes = clusters.start(routesOf(size.name()));
        template = application.getBean("kafkaTemplate", KafkaTemplate.class);
        IntStream.range(0, size.groups()).forEach(group -> listen(size.name() + "." + group, size.topicsOf(group)));
        sendToAll(2);
    }

    static List<String> routesOf(String name) {
        return Stream.of("primary", "secondary")
                .flatMap(from -> Stream.of(
                                "from=" + from, "topic-pattern=" + name + "\\..*", "sync-groups=" + name + "\\..*")
                        .map(setting -> "--twin-kafka.routes." + name + "-from-" + from + "." + setting))
                .toList();
    }

    private void listen(String group, List<String> topics) {
        ConcurrentKafkaListenerContainerFactory<?, ?> factory =
                application.getBean("kafkaListenerContainerFactory", ConcurrentKafkaListenerContainerFactory.class);
        MessageListenerContainer container = factory.createContainer(topics.toArray(String[]::new));
        container.getContainerProperties().setGroupId(group);
        container.setupMessageListener((MessageListener<String, String>) record -> {
            long number = Long.parseLong(record.value());
            long due = next.getAndSet((int) (number % partitions.size()), number + partitions.size());
            if (number != due) {
                fault.compareAndSet(null, "The group " + group + " got " + number + " where " + due + " was due");
            }
            received.incrementAndGet();
        });
        container.start();
        listeners.add(container);
    }

    Switchover switchover() {
        return application.getBean(Switchover.class);
    }

    /** Returns once the listeners have them. */
    void sendToAll(int each) {
        IntStream.range(0, each * partitions.size()).forEach(record -> send());
        awaitReceived();
    }

    private void send() {
        TopicPartition partition = partitions.get((int) (sent % partitions.size()));
        template.send(partition.topic(), partition.partition(), "key", Long.toString(sent++))
                .exceptionally(error -> {
                    fault.compareAndSet(null, "A send failed: " + error);
                    return null;
                });
    }

    /** Returns the seconds that the longest send took. */
    double sendUntil(Future<?> end, int perSecond) {
        double longest = 0;
        for (long due = System.nanoTime(); !end.isDone(); due += TimeUnit.SECONDS.toNanos(1) / perSecond) {
            Time.pauseUntil(due);
            long began = System.nanoTime();
            send();
            longest = Math.max(longest, Time.secondsSince(began));
        }
        return longest;
    }

    /** Each listener must have got each of its records once, and in order. */
    void awaitReceived() {
        TwoClusters.await("the listeners", () -> received.get() >= sent || fault.get() != null);
        Assert.state(fault.get() == null, () -> String.valueOf(fault.get()));
    }

    void awaitMovable() {
        long began = System.nanoTime();
        for (Switchover.Result result = dryRun(); result.outcome() != Switchover.Outcome.POSSIBLE; result = dryRun()) {
            Assert.state(Time.secondsSince(began) < TwoClusters.PATIENCE.toSeconds(), result::toString);
            System.out.println("Not yet ready to move: "
                    + result.reasons().stream().limit(2).toList());
        }
    }

    private Switchover.Result dryRun() {
        return Time.result(switchover().dryRun("secondary"));
    }

    @Override
    public void close() {
        // Side by side, since each waits for its last fetch.
        listeners.forEach(container -> container.stop(() -> {}));
        try (routes) {
            application.close();
        }
    }
}
