package dev.twinkafka.internal.switchover.clients;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.provenance.Provenance;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;

/**
 * Stands where Spring's factory expects a Kafka producer, and passes each call to one of the active cluster. So the factory
 * is never reset, and no thread is left with a closed producer. It is a proxy, since the interface grows with each Kafka.
 */
public final class FollowingProducer implements InvocationHandler, Sender {

    /** Lets a cluster that is alive after all take the last sends. */
    public static final Duration LAST_SENDS = Duration.ofMillis(500);

    private final FollowingClients clients;
    private final Gate gate;

    private final boolean acknowledgesEarly;
    private final Function<Boolean, Producer<Object, Object>> factory;
    private final AtomicReferenceArray<@Nullable Producer<Object, Object>> real = new AtomicReferenceArray<>(2);
    private final Set<Producer<Object, Object>> initialized = ConcurrentHashMap.newKeySet();
    private final ReentrantLock creating = new ReentrantLock();
    private volatile boolean transactional;
    private volatile boolean closed;

    /** A transaction stays with the producer that began it. */
    private volatile @Nullable Producer<Object, Object> inTransaction;

    private FollowingProducer(
            FollowingClients clients, boolean acknowledgesEarly, Function<Boolean, Producer<Object, Object>> factory) {
        this.clients = clients;
        this.gate = clients.gate();
        this.acknowledgesEarly = acknowledgesEarly;
        this.factory = factory;
    }

    @SuppressWarnings("unchecked")
    public static Producer<Object, Object> create(
            FollowingClients clients, boolean acknowledgesEarly, Function<Boolean, Producer<Object, Object>> factory) {
        FollowingProducer handler = new FollowingProducer(clients, acknowledgesEarly, factory);
        clients.senders().add(handler);
        return (Producer<Object, Object>) java.lang.reflect.Proxy.newProxyInstance(
                Producer.class.getClassLoader(), new Class<?>[] {Producer.class}, handler);
    }

    @Override
    public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] arguments) throws Throwable {
        if (method.getDeclaringClass() == Object.class) {
            return method.getName().equals("equals")
                    ? proxy == requireNonNull(arguments)[0]
                    : method.invoke(this, arguments);
        }
        switch (method.getName()) {
            case "send" -> {
                return send(requireNonNull(arguments));
            }
            case "initTransactions" -> {
                transactional = true;
                gate.awaitKnown();
                ready(gate.onStandby());
            }
            case "beginTransaction" -> begin();
            case "commitTransaction", "abortTransaction" -> {
                call(current(), method, arguments);
                inTransaction = null;
                gate.exitTransaction(this);
            }
            case "close" -> close(method, arguments);
            case "metrics" -> {
                Producer<Object, Object> open = real.get(gate.onStandby() ? 1 : 0);
                return closed ? Map.of() : (open != null ? open : current()).metrics();
            }
            default -> {
                return call(current(), method, arguments);
            }
        }
        return null;
    }

    @SuppressWarnings("unchecked")
    private Future<RecordMetadata> send(Object[] arguments) {
        ProducerRecord<Object, Object> record = withoutProvenance((ProducerRecord<Object, Object>) arguments[0]);
        Callback callback = arguments.length > 1 ? (Callback) arguments[1] : null;
        clients.noteWritten(record.topic());
        Producer<Object, Object> open = inTransaction;
        if (open != null) {
            gate.awaitKnown();
            return clients.noteSent(open.send(record, callback));
        }
        gate.enter();
        try {
            boolean onStandby = gate.onStandby();
            return clients.noteSent(
                    on(onStandby).send(record, acknowledgesEarly ? clients.noting(callback, onStandby) : callback));
        } finally {
            gate.exit();
        }
    }

    /** A copy that is sent to its own topic again, as a retry is, would otherwise be taken for that copy and never cross. */
    static <K, V> ProducerRecord<K, V> withoutProvenance(ProducerRecord<K, V> record) {
        return record.headers().lastHeader(Provenance.HEADER) == null
                ? record
                : new ProducerRecord<>(
                        record.topic(),
                        record.partition(),
                        record.timestamp(),
                        record.key(),
                        record.value(),
                        new RecordHeaders(record.headers().toArray()).remove(Provenance.HEADER));
    }

    private void begin() {
        gate.enterTransaction(this);
        try {
            Producer<Object, Object> producer = ready(gate.onStandby());
            producer.beginTransaction();
            inTransaction = producer;
        } finally {
            if (inTransaction == null) {
                gate.exitTransaction(this);
            }
        }
    }

    private Producer<Object, Object> current() {
        gate.awaitKnown();
        Producer<Object, Object> open = inTransaction;
        return open != null ? open : on(gate.onStandby());
    }

    private Producer<Object, Object> on(boolean onStandby) {
        Producer<Object, Object> producer = real.get(onStandby ? 1 : 0);
        if (producer != null) {
            return producer;
        }
        creating.lock();
        try {
            if (closed) {
                throw new IllegalStateException("Cannot perform operation after producer has been closed");
            }
            producer = real.get(onStandby ? 1 : 0);
            if (producer == null) {
                producer = factory.apply(onStandby);
                real.set(onStandby ? 1 : 0, producer);
            }
            return producer;
        } finally {
            creating.unlock();
        }
    }

    private Producer<Object, Object> ready(boolean onStandby) {
        Producer<Object, Object> producer = on(onStandby);
        if (transactional && !initialized.contains(producer)) {
            producer.initTransactions();
            initialized.add(producer);
        }
        return producer;
    }

    private void close(Method method, Object @Nullable [] arguments) throws Throwable {
        creating.lock();
        closed = true;
        creating.unlock();
        try {
            for (int side = 0; side < 2; side++) {
                Producer<Object, Object> producer = real.get(side);
                if (producer != null) {
                    call(producer, method, arguments);
                }
            }
        } finally {
            clients.senders().remove(this);
            gate.exitTransaction(this);
        }
    }

    static @Nullable Object call(Object target, Method method, Object @Nullable [] arguments) throws Throwable {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            throw e.getTargetException();
        }
    }

    @Override
    public void prepare(boolean onStandby, Set<String> topics) {
        try {
            topics.forEach(ready(onStandby)::partitionsFor);
        } catch (KafkaException | IllegalStateException e) {
            if (!closed) {
                throw e;
            }
        }
    }

    @Override
    public void flush(boolean onStandby) {
        Optional.ofNullable(real.get(onStandby ? 1 : 0)).ifPresent(Producer::flush);
    }

    @Override
    public Runnable detach(boolean onStandby) {
        Producer<Object, Object> producer = real.getAndSet(onStandby ? 1 : 0, null);
        if (producer == null) {
            return () -> {};
        }
        initialized.remove(producer);
        return () -> producer.close(LAST_SENDS);
    }
}
