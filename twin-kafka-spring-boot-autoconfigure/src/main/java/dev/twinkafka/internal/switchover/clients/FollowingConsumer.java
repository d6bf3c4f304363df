package dev.twinkafka.internal.switchover.clients;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.switchover.Switchover;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.apache.kafka.common.errors.WakeupException;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Watches one consumer, which stays with the cluster that it was made for, and sees that it leaves that cluster cleanly. */
final class FollowingConsumer implements InvocationHandler {

    private static final Duration REBALANCE = Duration.ofSeconds(10);
    private static final Duration POLL = Duration.ofMillis(100);

    private final FollowingClients clients;
    private final String group;
    private final boolean onStandby;

    /** Offsets that a rebalance kept from being committed. The consumer's thread owns them. */
    private final Map<TopicPartition, OffsetAndMetadata> uncommitted = new HashMap<>();

    private volatile @Nullable Consumer<Object, Object> real;
    private volatile boolean leaving;
    private volatile boolean abandoned;

    FollowingConsumer(FollowingClients clients, String group) {
        this.clients = clients;
        this.group = group;
        this.onStandby = clients.gate().onStandby();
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

    boolean onStandby() {
        return onStandby;
    }

    boolean leaving() {
        return leaving;
    }

    void leave() {
        leaving = true;
    }

    void abandon() {
        leaving = true;
        abandoned = true;
        Optional.ofNullable(real).ifPresent(Consumer::wakeup);
    }

    @Override
    public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] arguments) throws Throwable {
        Consumer<Object, Object> consumer = requireNonNull(real);
        return switch (method.getName()) {
            case "equals" -> proxy == requireNonNull(arguments)[0];
            case "poll" -> poll(consumer, (Duration) requireNonNull(arguments)[0]);
            case "commitSync", "commitAsync" -> abandoned ? null : commit(consumer, method, arguments);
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
        clients.gate().awaitKnown();
        if (abandoned) {
            LockSupport.parkNanos(POLL.toNanos());
            return ConsumerRecords.empty();
        }
        ConsumerRecords<Object, Object> records = consumer.poll(timeout);
        clients.gate().awaitKnown();
        return abandoned ? ConsumerRecords.empty() : records;
    }

    @SuppressWarnings("unchecked")
    private @Nullable Object commit(Consumer<Object, Object> consumer, Method method, Object @Nullable [] arguments)
            throws Throwable {
        Map<TopicPartition, OffsetAndMetadata> offsets = arguments != null && arguments[0] instanceof Map<?, ?> given
                ? (Map<TopicPartition, OffsetAndMetadata>) given
                : Map.of();
        try {
            uncommitted.keySet().removeAll(offsets.keySet());
            return FollowingProducer.call(consumer, method, arguments);
        } catch (RebalanceInProgressException | WakeupException e) {
            uncommitted.putAll(offsets);
            throw e;
        }
    }

    /** Every member that stops starts a rebalance, in which the others' last commits fail. Only polling ends it. */
    private void finishCommits(Consumer<Object, Object> consumer) {
        long deadline = System.nanoTime() + REBALANCE.toNanos();
        while (leaving && !abandoned && !uncommitted.isEmpty() && System.nanoTime() - deadline < 0) {
            try {
                uncommitted.keySet().retainAll(consumer.assignment());
                consumer.commitSync(Map.copyOf(uncommitted), REBALANCE);
                uncommitted.clear();
            } catch (RebalanceInProgressException e) {
                consumer.pause(consumer.assignment());
                consumer.poll(POLL);
            } catch (WakeupException stopping) {
                // It was meant for a poll that had already ended.
            } catch (KafkaException e) {
                LoggerFactory.getLogger(Switchover.class)
                        .warn(
                                "The group {} could not commit its last offsets, so it will read some records again: {}",
                                group,
                                clients.cluster(onStandby).describe(e));
                uncommitted.clear();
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
