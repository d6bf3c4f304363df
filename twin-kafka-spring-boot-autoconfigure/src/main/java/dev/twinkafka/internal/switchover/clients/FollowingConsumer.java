package dev.twinkafka.internal.switchover.clients;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.switchover.protocol.Uses;
import dev.twinkafka.switchover.Switchover;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.apache.kafka.common.errors.WakeupException;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.kafka.listener.KafkaMessageListenerContainer;

/** Watches one consumer, which stays with the cluster that it was made for, and sees that it leaves that cluster cleanly. */
final class FollowingConsumer implements InvocationHandler {

    private static final Duration REBALANCE = Duration.ofSeconds(10);
    private static final Duration POLL = Duration.ofMillis(100);

    private final FollowingClients clients;
    private final String group;
    private final String token;
    private final boolean onStandby;
    private final boolean inContainer;

    /** Offsets whose commit failed, as in a rebalance. The consumer's thread owns them. */
    private final Map<TopicPartition, OffsetAndMetadata> refused = new HashMap<>();

    /** For each partition with records that are handed out and not committed, the offset after them. */
    private final Map<TopicPartition, Long> handedOut = new ConcurrentHashMap<>();

    private volatile @Nullable Consumer<Object, Object> real;
    private volatile boolean leaving;
    private volatile boolean abandoned;

    FollowingConsumer(FollowingClients clients, String group) {
        this.clients = clients;
        this.group = group;
        this.token = Uses.consumerToken(group);
        this.onStandby = clients.gate().onStandby();
        // A factory is not told who asks it for a consumer.
        this.inContainer = StackWalker.getInstance()
                .walk(frames -> frames.anyMatch(
                        frame -> frame.getClassName().startsWith(KafkaMessageListenerContainer.class.getName() + "$")));
    }

    @SuppressWarnings("unchecked")
    Consumer<Object, Object> wrap(Consumer<Object, Object> consumer) {
        real = consumer;
        return (Consumer<Object, Object>) java.lang.reflect.Proxy.newProxyInstance(
                Consumer.class.getClassLoader(), new Class<?>[] {Consumer.class}, this);
    }

    String group() {
        return group;
    }

    String token() {
        return token;
    }

    boolean onStandby() {
        return onStandby;
    }

    boolean inContainer() {
        return inContainer;
    }

    boolean awaitsCommits() {
        return !handedOut.isEmpty();
    }

    boolean leaving() {
        return leaving;
    }

    /** Only a container's consumer is ever stopped. */
    void leave() {
        leaving = inContainer;
    }

    void abandon() {
        if (inContainer) {
            leaving = true;
            abandoned = true;
            Optional.ofNullable(real).ifPresent(Consumer::wakeup);
        }
    }

    @Override
    public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] arguments) throws Throwable {
        Consumer<Object, Object> consumer = requireNonNull(real);
        return switch (method.getName()) {
            case "equals" -> proxy == requireNonNull(arguments)[0];
            case "poll" -> poll(consumer, (Duration) requireNonNull(arguments)[0]);
            case "commitSync", "commitAsync" -> abandoned ? null : commit(consumer, method, arguments);
            case "seek" -> {
                handedOut.remove(requireNonNull(arguments)[0]);
                yield FollowingProducer.call(consumer, method, arguments);
            }
            case "unsubscribe" -> {
                finishCommits(consumer);
                yield abandoned ? null : FollowingProducer.call(consumer, method, arguments);
            }
            case "close" -> close(consumer, method, arguments);
            default -> FollowingProducer.call(consumer, method, arguments);
        };
    }

    /** Records that were fetched before a freeze may since have been read on the other cluster. */
    private ConsumerRecords<Object, Object> poll(Consumer<Object, Object> consumer, Duration timeout) {
        if (!clients.gate().isValid() || abandoned) {
            LockSupport.parkNanos(POLL.toNanos());
            return ConsumerRecords.empty();
        }
        ConsumerRecords<Object, Object> records = consumer.poll(timeout);
        while (!records.isEmpty() && !clients.gate().isValid() && !leaving) {
            LockSupport.parkNanos(POLL.toNanos());
        }
        for (TopicPartition partition : records.partitions()) {
            List<ConsumerRecord<Object, Object>> ofPartition = records.records(partition);
            handedOut.put(partition, ofPartition.get(ofPartition.size() - 1).offset() + 1);
        }
        if (records.isEmpty() && !handedOut.isEmpty()) {
            handedOut.keySet().retainAll(consumer.assignment());
        }
        return abandoned ? ConsumerRecords.empty() : records;
    }

    @SuppressWarnings("unchecked")
    private @Nullable Object commit(Consumer<Object, Object> consumer, Method method, Object @Nullable [] arguments)
            throws Throwable {
        Map<TopicPartition, OffsetAndMetadata> offsets = arguments != null && arguments[0] instanceof Map<?, ?> given
                ? (Map<TopicPartition, OffsetAndMetadata>) given
                : Map.of();
        try {
            refused.keySet().removeAll(offsets.keySet());
            offsets.forEach((partition, offset) ->
                    handedOut.computeIfPresent(partition, (key, end) -> end > offset.offset() ? end : null));
            return FollowingProducer.call(consumer, method, arguments);
        } catch (KafkaException e) {
            refused.putAll(offsets);
            throw e;
        }
    }

    /** Every member that stops starts a rebalance, in which the others' last commits fail. Only polling ends it. */
    private void finishCommits(Consumer<Object, Object> consumer) {
        long deadline = System.nanoTime() + REBALANCE.toNanos();
        while (leaving && !abandoned && !refused.isEmpty()) {
            try {
                refused.keySet().retainAll(consumer.assignment());
                consumer.commitSync(Map.copyOf(refused), REBALANCE);
                refused.clear();
            } catch (KafkaException e) {
                if (System.nanoTime() - deadline >= 0
                        || !(e instanceof RebalanceInProgressException || e instanceof WakeupException)) {
                    LoggerFactory.getLogger(Switchover.class)
                            .warn("The group {} could not commit its last offsets: {}", group, clients.describe(e));
                    clients.failedCommits().add(group);
                    refused.clear();
                } else if (e instanceof RebalanceInProgressException) {
                    consumer.pause(consumer.assignment());
                    consumer.poll(POLL);
                }
            }
        }
    }

    private @Nullable Object close(Consumer<Object, Object> consumer, Method method, Object @Nullable [] arguments)
            throws Throwable {
        try {
            finishCommits(consumer);
            if (!abandoned) {
                return FollowingProducer.call(consumer, method, arguments);
            }
            consumer.close(CloseOptions.timeout(FollowingProducer.LAST_SENDS));
            return null;
        } finally {
            clients.closed(this);
        }
    }
}
