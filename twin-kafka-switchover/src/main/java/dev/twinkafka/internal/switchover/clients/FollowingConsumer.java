package dev.twinkafka.internal.switchover.clients;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.support.KafkaLine;
import dev.twinkafka.switchover.Switchover;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.FencedInstanceIdException;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Watches one consumer, which stays with the cluster that it was made for, and cuts it off once that is no longer active. */
public final class FollowingConsumer implements InvocationHandler {

    private static final Duration LEAVING = Duration.ofSeconds(5);

    /** Filters are not told the consumer. */
    private static final ThreadLocal<@Nullable Polling> POLLED_HERE = new ThreadLocal<>();

    private final FollowingClients clients;

    private final String group;

    private final boolean onStandby;

    private final boolean inContainer;

    private volatile @Nullable Consumer<Object, Object> real;

    private volatile @Nullable Polling polling;

    private volatile boolean abandoned;

    private volatile boolean clusterAnswers;

    public FollowingConsumer(FollowingClients clients, String group, boolean inContainer) {
        this.clients = clients;
        this.group = group;
        this.onStandby = clients.gate().onStandby();
        this.inContainer = inContainer;
    }

    /** Tells a consumer whose it is. One that does not follow is left alone. */
    public static void bind(Object consumer, ListenerLoop loop) {
        if (java.lang.reflect.Proxy.isProxyClass(consumer.getClass())
                && java.lang.reflect.Proxy.getInvocationHandler(consumer) instanceof FollowingConsumer following) {
            requireNonNull(following.polling).belongsTo(loop);
        }
    }

    /** Says, on a listener's thread, that no acknowledgement is to come for a record. */
    public static void excuse(ConsumerRecord<?, ?> record) {
        Optional.ofNullable(POLLED_HERE.get()).ifPresent(polling -> polling.excuse(record));
    }

    @SuppressWarnings("unchecked")
    public Consumer<Object, Object> wrap(Consumer<Object, Object> consumer) {
        real = consumer;
        Polling polls = new Polling(clients, group, inContainer, consumer);
        polling = polls;
        if (abandoned) {
            polls.abandon();
        }
        return (Consumer<Object, Object>) java.lang.reflect.Proxy.newProxyInstance(
                Consumer.class.getClassLoader(), new Class<?>[] {Consumer.class}, this);
    }

    /** Empty for none. */
    public String group() {
        return group;
    }

    public boolean onStandby() {
        return onStandby;
    }

    public boolean inContainer() {
        return inContainer;
    }

    public boolean isAbandoned() {
        return abandoned;
    }

    private <T> Optional<T> ask(Function<Polling, @Nullable T> question) {
        return Optional.ofNullable(polling).map(question);
    }

    /** Empty until its container has started, and for good if that publishes no events. */
    public Optional<ListenerLoop> loop() {
        return ask(Polling::loop);
    }

    /** Empty unless it subscribes. */
    public Optional<String> memberId() {
        return ask(Polling::memberId);
    }

    public boolean seeksWhenAssigned() {
        return ask(Polling::seeksWhenAssigned).orElse(false);
    }

    /** Whether it has committed all that it has processed, and takes nothing more while that move lasts. */
    public boolean restsIn(String move) {
        return ask(polls -> polls.restsIn(move)).orElse(false);
    }

    /** What it has been doing since before some time, which would keep it from resting. */
    public Optional<String> unfinishedSince(long time) {
        return polling == null ? Optional.of("it has not started") : ask(polls -> polls.unfinishedSince(time));
    }

    public Optional<String> slowerThan(Duration limit) {
        return ask(polls -> polls.slowerThan(limit));
    }

    public Optional<String> commitFailure() {
        return ask(Polling::commitFailure);
    }

    /** Only a container's consumer is ever replaced. */
    void abandon(boolean planned) {
        if (inContainer && !abandoned) {
            clusterAnswers = planned;
            abandoned = true;
            Optional.ofNullable(polling).ifPresent(Polling::abandon);
            Optional.ofNullable(real).ifPresent(Consumer::wakeup);
        }
    }

    @Override
    public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] arguments) throws Throwable {
        Consumer<Object, Object> consumer = requireNonNull(real);
        Polling polls = requireNonNull(polling);
        Object first = arguments == null ? null : arguments[0];
        switch (method.getName()) {
            case "equals" -> {
                return proxy == first;
            }
            case "poll" -> {
                if (inContainer) {
                    POLLED_HERE.set(polls);
                }
                // Kafka 3 also takes milliseconds.
                return polls.poll(
                        first instanceof Long millis ? Duration.ofMillis(millis) : (Duration) requireNonNull(first));
            }
            case "close" -> {
                return close(consumer, method, arguments);
            }
            default -> {
                if (abandoned) {
                    return callAbandoned(consumer, method, arguments);
                }
                note(polls, method.getName(), first, arguments);
                return FollowingProducer.call(consumer, method, arguments);
            }
        }
    }

    private static void note(Polling polls, String method, @Nullable Object first, Object @Nullable [] arguments) {
        switch (method) {
            case "subscribe" -> polls.subscribed();
            case "unsubscribe" -> polls.beforeLeaving();
            case "pause", "resume" -> polls.pausedOrResumed((Collection<?>) requireNonNull(first));
            case "seek" -> {
                Object to = requireNonNull(arguments)[1];
                polls.sought(
                        (TopicPartition) requireNonNull(first),
                        to instanceof OffsetAndMetadata at ? at.offset() : (Long) to);
            }
            case "seekToBeginning", "seekToEnd" ->
                ((Collection<?>) requireNonNull(first))
                        .forEach(partition -> polls.sought((TopicPartition) partition, 0));
            case "commitSync", "commitAsync" -> polls.committing(first instanceof Map<?, ?> offsets ? offsets : null);
            default -> {
                // Nothing that a move has to know of.
            }
        }
    }

    /** Nothing may wait for a cluster that could be dead, or take its offsets to the other. */
    private @Nullable Object callAbandoned(
            Consumer<Object, Object> consumer, Method method, Object @Nullable [] arguments) throws Throwable {
        return switch (method.getName()) {
            case "commitSync", "commitAsync", "unsubscribe" -> null;
            case "committed" -> Map.of();
            case "groupMetadata" ->
                throw new FencedInstanceIdException(
                        "The application has moved to another cluster than this consumer's");
            default -> FollowingProducer.call(consumer, method, arguments);
        };
    }

    private @Nullable Object close(Consumer<Object, Object> consumer, Method method, Object @Nullable [] arguments)
            throws Throwable {
        try {
            if (!abandoned) {
                // A transactional container does not unsubscribe.
                requireNonNull(polling).beforeLeaving();
                return FollowingProducer.call(consumer, method, arguments);
            }
            // A static member would otherwise stay until its session ends, and stand in the way of the move back.
            Optional<String> member = memberId().isEmpty()
                    ? Optional.empty()
                    : consumer.groupMetadata().groupInstanceId();
            if (!KafkaLine.closeAndLeave(consumer, clusterAnswers ? LEAVING : FollowingProducer.LAST_SENDS)) {
                member.ifPresent(this::removeFromGroup);
            }
            return null;
        } finally {
            if (inContainer) {
                POLLED_HERE.remove();
            }
            clients.closed(this);
        }
    }

    /** It waits only for a cluster that is known to answer. */
    private void removeFromGroup(String instanceId) {
        try {
            KafkaFuture<Void> removed =
                    clients.cluster(onStandby).readingAdmin().groups().remove(group, instanceId);
            if (clusterAnswers) {
                AdminCalls.get(removed);
            }
        } catch (KafkaException | IllegalStateException e) {
            LoggerFactory.getLogger(Switchover.class)
                    .warn(
                            "The member {} stays in the old cluster's group {} until its session ends: {}",
                            instanceId,
                            group,
                            clients.describe(e));
        }
    }
}
