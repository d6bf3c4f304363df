package dev.twinkafka.internal.factories;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.publish.ClusterPublisher;
import dev.twinkafka.internal.publish.Draft;
import dev.twinkafka.internal.switchover.clients.FollowingClients;
import dev.twinkafka.internal.switchover.clients.FollowingProducer;
import dev.twinkafka.internal.switchover.clients.Sender;
import dev.twinkafka.publish.KafkaPublisher;
import dev.twinkafka.publish.Publication;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.jspecify.annotations.Nullable;
import org.springframework.util.function.SingletonSupplier;

/** The plain publisher under a switchover: each record is encoded for the active cluster's registry, and sent there. */
public final class FollowingPublisher implements KafkaPublisher, Draft.Sink, Sender, AutoCloseable {

    private final FollowingClients clients;
    private final List<ClusterPublisher> publishers;

    private final SingletonSupplier<Boolean> acknowledgesEarly;

    public FollowingPublisher(FollowingClients clients, Function<Cluster, ClusterPublisher> publishers) {
        this.clients = clients;
        this.acknowledgesEarly = SingletonSupplier.of(() -> Stream.of(false, true)
                .anyMatch(side ->
                        FollowingClients.acknowledgesEarly(clients.cluster(side).producerSettings())));
        this.publishers =
                Stream.of(false, true).map(clients::cluster).map(publishers).toList();
    }

    private ClusterPublisher on(boolean onStandby) {
        return publishers.get(onStandby ? 1 : 0);
    }

    @Override
    public Publication to(String topic) {
        return Draft.of(this, topic);
    }

    @Override
    public CompletableFuture<RecordMetadata> publish(Draft draft, @Nullable Object value) {
        clients.senders().add(this);
        clients.noteWritten(draft.topic());
        if (draft.subjectName() != null) {
            clients.noteRegistry();
        }
        clients.gate().enter();
        try {
            boolean onStandby = clients.gate().onStandby();
            CompletableFuture<RecordMetadata> sent =
                    clients.noteSent(on(onStandby).publish(draft, value));
            if (acknowledgesEarly.obtain()) {
                sent.thenAccept(record -> clients.noteAcknowledged(record, onStandby));
            }
            return sent;
        } finally {
            clients.gate().exit();
        }
    }

    @Override
    public byte @Nullable [] bytes(@Nullable Object value) {
        return on(false).bytes(value);
    }

    @Override
    public void prepare(boolean onStandby, Set<String> topics) {
        topics.forEach(on(onStandby).producer().open()::partitionsFor);
    }

    @Override
    public void flush(boolean onStandby) {
        on(onStandby).producer().flush();
    }

    @Override
    public Runnable detach(boolean onStandby) {
        Producer<byte[], byte[]> producer = on(onStandby).producer().detach();
        return () -> Optional.ofNullable(producer).ifPresent(open -> open.close(FollowingProducer.LAST_SENDS));
    }

    @Override
    public void close() {
        publishers.forEach(ClusterPublisher::close);
    }
}
