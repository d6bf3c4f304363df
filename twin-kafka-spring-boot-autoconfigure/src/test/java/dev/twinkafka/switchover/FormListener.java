package dev.twinkafka.switchover;

import dev.twinkafka.internal.support.Threads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.springframework.kafka.listener.BatchListenerFailedException;
import org.springframework.kafka.support.Acknowledgment;
import org.springframework.util.Assert;
import reactor.core.publisher.Mono;

/** The methods that the forms of the matrix listen with. Each counts what it has processed. */
public final class FormListener {

    /** The last record of a quiet partition, which some forms filter out or fail on. */
    static final String ODD = "odd";

    final Map<String, Integer> processed = new ConcurrentHashMap<>();

    volatile Duration pace = Duration.ZERO;

    volatile boolean moving;

    private final java.util.function.Consumer<String> work;
    private final Set<String> failedOnce = ConcurrentHashMap.newKeySet();

    private final Queue<CompletableFuture<?>> elsewhere = new ConcurrentLinkedQueue<>();

    private final List<Acknowledgment> collected = new ArrayList<>();

    private final Executor inOrder = Executors.newSingleThreadExecutor(Threads.daemons("form-"));

    FormListener() {
        work = value -> processed.merge(value, 1, Integer::sum);
    }

    /** Gives each value to the work, and does not count. */
    public FormListener(java.util.function.Consumer<String> work) {
        this.work = work;
    }

    public void setPace(Duration forEachRecord) {
        pace = forEachRecord;
    }

    public void plain(String value) {
        LockSupport.parkNanos(pace.toNanos());
        work.accept(value);
    }

    public void acknowledging(String value, Acknowledgment acknowledgment) {
        plain(value);
        acknowledgment.acknowledge();
    }

    /** It acknowledges only when further records have come, or at once when there is no backlog. */
    public void collecting(String value, Acknowledgment acknowledgment) {
        plain(value);
        collected.add(acknowledgment);
        if (collected.size() == 7 || pace.isZero()) {
            flush();
        }
    }

    private void flush() {
        collected.forEach(Acknowledgment::acknowledge);
        collected.clear();
    }

    public void committing(ConsumerRecord<String, String> record, Consumer<?, ?> consumer) {
        plain(record.value());
        consumer.commitSync(Map.of(
                new TopicPartition(record.topic(), record.partition()), new OffsetAndMetadata(record.offset() + 1)));
    }

    /** It keeps at most a few records waiting, as an application must. */
    public void onAnotherThread(String value, Acknowledgment acknowledgment) {
        if (elsewhere.size() > 5) {
            elsewhere.remove().join();
        }
        elsewhere.add(CompletableFuture.runAsync(() -> acknowledging(value, acknowledgment), inOrder));
    }

    public void outOfOrder(String value, Acknowledgment acknowledgment) {
        elsewhere.add(future(value).thenRun(acknowledgment::acknowledge));
    }

    public CompletableFuture<Void> future(String value) {
        return CompletableFuture.runAsync(
                () -> work.accept(value),
                CompletableFuture.delayedExecutor(
                        pace.toMillis() * (1 + Math.floorMod(value.hashCode(), 15)), TimeUnit.MILLISECONDS, inOrder));
    }

    public Mono<Void> mono(String value) {
        return Mono.fromFuture(future(value));
    }

    /** What an application that acknowledges elsewhere does as it shuts down. */
    void finish() {
        elsewhere.forEach(CompletableFuture::join);
        flush();
    }

    private boolean failsFirst(String value) {
        return !pace.isZero() && value.endsWith("7") && failedOnce.add(value);
    }

    public void failingOnce(String value) {
        Assert.state(!failsFirst(value), "Not yet");
        plain(value);
    }

    public void nacking(String value, Acknowledgment acknowledgment) {
        if (failsFirst(value)) {
            acknowledgment.nack(Duration.ofMillis(50));
        } else {
            acknowledging(value, acknowledgment);
        }
    }

    /** The error handler's recoverer processes the odd one. */
    public void failingOnTheOddOne(String value, Acknowledgment acknowledgment) {
        Assert.state(!value.equals(ODD), "Never");
        acknowledging(value, acknowledgment);
    }

    public void batch(List<String> values) {
        values.forEach(this::plain);
    }

    public void batchOfThePoll(ConsumerRecords<String, String> records) {
        records.partitions().forEach(partition -> records.records(partition).forEach(record -> plain(record.value())));
    }

    public void batchAcknowledging(List<String> values, Acknowledgment acknowledgment) {
        batch(values);
        if (!values.isEmpty()) {
            acknowledgment.acknowledge();
        }
    }

    /** Spring polls between the attempts at such a batch. */
    public void batchFailingOnce(List<String> values) {
        Assert.state(values.stream().filter(this::failsFirst).toList().isEmpty(), "Not yet");
        batch(values);
    }

    public void batchFailingPartway(List<String> values) {
        for (int i = 0; i < values.size(); i++) {
            if (failsFirst(values.get(i))) {
                throw new BatchListenerFailedException("Not yet", i);
            }
            plain(values.get(i));
        }
    }
}
