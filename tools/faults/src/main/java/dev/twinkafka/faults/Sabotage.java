package dev.twinkafka.faults;

import java.lang.reflect.InvocationTargetException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import net.bytebuddy.implementation.FixedValue;
import net.bytebuddy.implementation.Implementation;
import net.bytebuddy.implementation.MethodCall;
import net.bytebuddy.implementation.StubMethod;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.SpringApplication;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.util.StringUtils;

/** Defects put into a bridge from outside, to show that the suite notices them. The product has no switch for any. */
public enum Sabotage {

    /** A send counts as acknowledged once the producer has queued it, so offsets are committed too soon. */
    EARLY_COMMIT {
        @Override
        void apply(SpringApplication application) {
            interceptSends(application, Sabotage::sendEagerly);
        }
    },

    /** A new owner does not fence the earlier ones. */
    NO_FENCING {
        @Override
        void apply(SpringApplication application) throws ReflectiveOperationException {
            // An unfenced instance that froze within a commit only stalls the next owner. Rare commits make that rare.
            application.setDefaultProperties(
                    Map.of("twin-kafka.routes." + Kind.EXACTLY_ONCE + ".commit-interval", "2s"));
            replace("cluster.admin.ProducerCalls", "fence", StubMethod.INSTANCE);
        }
    },

    /** A dead letter counts as written, and is not. */
    LOST_LETTERS {
        @Override
        void apply(SpringApplication application) throws ReflectiveOperationException {
            replace(
                    "path.failure.DeadLetters",
                    "write",
                    MethodCall.invoke(CompletableFuture.class.getMethod("completedFuture", Object.class))
                            .with(new Object[] {null}));
        }
    },

    /** Group sync takes every record for read. */
    GROUP_RUNS_AHEAD {
        @Override
        void apply(SpringApplication application) throws ReflectiveOperationException {
            replace("sync.group.SourceCommit", "hasRead", FixedValue.value(true));
        }
    },

    /** Every partition has a lag of 0. */
    ALWAYS_CAUGHT_UP {
        @Override
        void apply(SpringApplication application) throws ReflectiveOperationException {
            replace("status.Lag", "offsets", StubMethod.INSTANCE);
        }
    },

    /** Forwarded copies are taken for new records. */
    NO_RUNS {
        @Override
        void apply(SpringApplication application) throws ReflectiveOperationException {
            replace("topic.RunIndex", "runOf", StubMethod.INSTANCE);
        }
    },

    /** Some records are sent again long after their commit. */
    ECHO {
        @Override
        void apply(SpringApplication application) {
            interceptSends(application, Sabotage::sendTwice);
        }
    },

    /** A topic that was made again is taken for the old one. */
    STALE_OFFSETS {
        @Override
        void apply(SpringApplication application) throws ReflectiveOperationException {
            replace("cluster.admin.TopicInfo", "replaces", StubMethod.INSTANCE);
        }
    },

    /** An application is told that some of its records were sent, which were not. */
    LOST_SENDS {
        @Override
        void apply(SpringApplication application) {
            interceptSends(application, Sabotage::sendMost);
        }
    };

    /** What takes the place of a producer's {@code send}. */
    private interface Send {
        <K, V> Future<RecordMetadata> send(Producer<K, V> producer, ProducerRecord<K, V> record, Callback callback);
    }

    /** @param names with commas between them */
    public static void applyAll(@Nullable String names, SpringApplication application)
            throws ReflectiveOperationException {
        for (String name : StringUtils.commaDelimitedListToStringArray(names)) {
            valueOf(name).apply(application);
        }
    }

    private static void replace(String internalClass, String method, Implementation body)
            throws ReflectiveOperationException {
        Patches.replace(internalClass, Map.of(method, body));
    }

    abstract void apply(SpringApplication application) throws ReflectiveOperationException;

    private static void interceptSends(SpringApplication application, Send send) {
        application.addInitializers(context -> context.getBeanFactory().addBeanPostProcessor(new BeanPostProcessor() {
            @Override
            public Object postProcessBeforeInitialization(Object bean, String name) {
                if (bean instanceof DefaultKafkaProducerFactory<?, ?> factory) {
                    intercept(factory, send);
                }
                return bean;
            }
        }));
    }

    @SuppressWarnings("unchecked")
    private static <K, V> void intercept(DefaultKafkaProducerFactory<K, V> factory, Send send) {
        factory.addPostProcessor(producer -> (Producer<K, V>) java.lang.reflect.Proxy.newProxyInstance(
                Producer.class.getClassLoader(), new Class<?>[] {Producer.class}, (proxy, method, arguments) -> {
                    if (method.getName().equals("send")
                            && arguments.length == 2
                            && arguments[1] instanceof Callback callback) {
                        return send.send(producer, (ProducerRecord<K, V>) arguments[0], callback);
                    }
                    try {
                        return method.invoke(producer, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getTargetException();
                    }
                }));
    }

    private static <K, V> Future<RecordMetadata> sendTwice(
            Producer<K, V> producer, ProducerRecord<K, V> record, Callback callback) {
        Header number = record.headers().lastHeader(Samples.NUMBER);
        if (record.topic().endsWith(Kind.AT_LEAST_ONCE.toString())
                && number != null
                && ByteBuffer.wrap(number.value()).getInt(1) % Samples.MARK == 0) {
            CompletableFuture.delayedExecutor(5, TimeUnit.SECONDS).execute(() -> producer.send(record));
        }
        return producer.send(record, callback);
    }

    private static <K, V> Future<RecordMetadata> sendMost(
            Producer<K, V> producer, ProducerRecord<K, V> record, Callback callback) {
        if (record.headers().lastHeader("twin.provenance") != null
                || !record.topic().endsWith(".orders")
                || ThreadLocalRandom.current().nextInt(1_000) > 0) {
            return producer.send(record, callback);
        }
        callback.onCompletion(invented(record), null);
        return CompletableFuture.completedFuture(invented(record));
    }

    private static RecordMetadata invented(ProducerRecord<?, ?> record) {
        return new RecordMetadata(new TopicPartition(record.topic(), 0), -1, 0, -1, 0, 0);
    }

    /** An immediate refusal is passed on, so that nothing is lost until a fault strikes. */
    private static <K, V> Future<RecordMetadata> sendEagerly(
            Producer<K, V> producer, ProducerRecord<K, V> record, Callback callback) {
        AtomicReference<@Nullable Exception> refusal = new AtomicReference<>();
        Future<RecordMetadata> sent = producer.send(record, (metadata, error) -> refusal.set(error));
        callback.onCompletion(invented(record), refusal.get());
        return sent;
    }
}
