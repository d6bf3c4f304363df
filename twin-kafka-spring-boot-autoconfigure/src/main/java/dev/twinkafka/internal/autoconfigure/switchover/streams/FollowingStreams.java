package dev.twinkafka.internal.autoconfigure.switchover.streams;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.autoconfigure.cluster.SpringInternals;
import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.ClusterIdentity;
import dev.twinkafka.internal.support.KafkaLine;
import dev.twinkafka.internal.support.Printable;
import dev.twinkafka.internal.support.Threads;
import dev.twinkafka.internal.switchover.RebuiltClient;
import dev.twinkafka.internal.switchover.clients.FollowingClients;
import dev.twinkafka.internal.switchover.clients.Gate;
import dev.twinkafka.internal.switchover.clients.TiedClients;
import dev.twinkafka.internal.switchover.protocol.MoveLogs;
import dev.twinkafka.internal.switchover.protocol.Uses;
import dev.twinkafka.switchover.Switchover;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.streams.KafkaClientSupplier;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.Topology;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.kafka.config.KafkaStreamsCustomizer;
import org.springframework.kafka.config.StreamsBuilderFactoryBean;
import org.springframework.util.ClassUtils;

/**
 * Has one factory bean build its {@code KafkaStreams} for the active cluster, close it for a move, and build it again. Its
 * tasks hold offsets, so no proxy could move it. One thread of its own watches the gate, and another closes and builds.
 */
public final class FollowingStreams implements RebuiltClient, KafkaStreamsCustomizer {

    private static final Logger LOG = LoggerFactory.getLogger(Switchover.class);
    private static final Duration LOOK = Duration.ofMillis(200);

    private final StreamsBuilderFactoryBean bean;
    private final StreamsSettings settings;
    private final KafkaStreamsCustomizer own;
    private final FollowingClients clients;
    private final Gate gate;
    private final Function<String, RuntimeException> refusal;
    private final Thread thread;
    private volatile @Nullable StreamsRun run;
    private volatile Uses used = Uses.NOTHING;
    /** Whether a run is being built, which a move has to wait for. */
    private volatile boolean opening;
    /** Whether it is this that has stopped the bean, or kept it from running. */
    private volatile boolean owed;

    private volatile boolean closing;
    private volatile @Nullable String failure;
    private volatile boolean closed;

    private FollowingStreams(
            StreamsBuilderFactoryBean bean,
            StreamsSettings settings,
            FollowingClients clients,
            Function<String, RuntimeException> refusal) {
        this.refusal = refusal;
        this.bean = bean;
        this.settings = settings;
        this.own = (KafkaStreamsCustomizer) SpringInternals.field(bean, "kafkaStreamsCustomizer");
        this.clients = clients;
        this.gate = clients.gate();
        this.thread = Threads.daemons("twin-kafka-switchover-streams-").newThread(this::keepFollowing);
    }

    /** Empty where the bean has none yet. */
    public static Map<String, Object> settingsOf(Object bean) {
        return Optional.ofNullable(((StreamsBuilderFactoryBean) bean).getStreamsConfiguration())
                .map(properties -> StreamsSettings.of(properties).own())
                .orElse(Map.of());
    }

    /**
     * Takes a factory bean in hand, before it has started.
     *
     * @param refusal makes the error for a reason why it cannot follow
     */
    public static FollowingStreams of(
            Object factory,
            FollowingClients clients,
            boolean registriesDiffer,
            Function<String, RuntimeException> refusal) {
        if (!KafkaLine.KAFKA_4) {
            throw refusal.apply(
                    "Kafka Streams moves only on Spring Boot 4, and this application has the Kafka Streams of Boot 3.5");
        }
        StreamsBuilderFactoryBean bean = (StreamsBuilderFactoryBean) factory;
        StreamsSettings settings = StreamsSettings.of(requireNonNull(bean.getStreamsConfiguration()));
        if (registriesDiffer
                && (settings.namesRegistry()
                        || Stream.of(
                                        "io.confluent.kafka.serializers.AbstractKafkaSchemaSerDe",
                                        "io.apicurio.registry.serde.AbstractSerializer")
                                .anyMatch(type -> ClassUtils.isPresent(type, null)))) {
            throw refusal.apply(
                    "the clusters have different schema registries, and Kafka Streams keeps schema ids in its keys and stores, and may have serdes that know only one registry");
        }
        FollowingStreams following = new FollowingStreams(bean, settings, clients, refusal);
        bean.setKafkaStreamsCustomizer(following);
        following.thread.start();
        return following;
    }

    @Override
    public KafkaStreams initKafkaStreams(Topology topology, Properties properties, KafkaClientSupplier supplier) {
        List<String> unlogged = new TopologyTopics(topology).unloggedStores();
        if (!unlogged.isEmpty()) {
            throw refusal.apply("its stores " + unlogged
                    + " have logging disabled, so nothing could fill them on the other cluster");
        }
        MoveLogs.Active active = gate.whileListening(() -> {
                    opening = gate.isListening();
                    return Optional.ofNullable(gate.state().active()).filter(known -> opening);
                })
                .orElse(null);
        if (active == null) {
            rebuild(() -> {});
            return unstarted(topology, properties, supplier);
        }
        try {
            return open(active, topology, StreamsSettings.of(properties), supplier);
        } catch (IOException e) {
            throw new UncheckedIOException(
                    "The state in " + settings.stateFolder() + " could not be made the active cluster's", e);
        } finally {
            opening = false;
        }
    }

    private KafkaStreams open(
            MoveLogs.Active active, Topology topology, StreamsSettings current, KafkaClientSupplier supplier)
            throws IOException {
        Cluster cluster = clients.cluster(active.onStandby());
        StateFolder folder = new StateFolder(current.stateFolder());
        folder.takeFor(
                ClusterIdentity.ask(cluster),
                active.epoch() == 0 && !active.onStandby(),
                Instant.now(),
                topics -> StreamsRun.idsOf(cluster, topics));
        TiedClients tied = new TiedClients(clients, active);
        KafkaStreams streams =
                own.initKafkaStreams(topology, current.on(clients, tied), StreamsSettings.watched(supplier, tied));
        run = new StreamsRun(
                streams,
                tied,
                cluster,
                folder,
                new TopologyTopics(topology).uses(current.applicationId(), current.readsFromBeginning()));
        return streams;
    }

    /** No cluster has answered, which is not to fail the start. The bean is started again once one has. */
    private static KafkaStreams unstarted(Topology topology, Properties properties, KafkaClientSupplier supplier) {
        return new KafkaStreams(topology, properties, supplier) {
            @Override
            public synchronized void start() {
                LOG.warn("Kafka Streams starts once the active cluster is known");
            }
        };
    }

    @Override
    public void customize(KafkaStreams streams) {
        own.customize(streams);
    }

    private void keepFollowing() {
        while (!closed) {
            attempt(this::follow);
            LockSupport.parkNanos(LOOK.toNanos());
        }
    }

    private void attempt(Runnable step) {
        try {
            step.run();
        } catch (RuntimeException | Error e) {
            String error = "failed with " + clients.describe(e);
            if (!error.equals(failure) && !closed) {
                LOG.error("{} {}", name(), error);
            }
            failure = error;
            LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(1));
        }
    }

    private void follow() {
        StreamsRun current = run;
        if (current == null) {
            return;
        }
        boolean left = current.tied().areLeftBehind();
        if (closing && left) {
            // It would wait for good on a cluster that has died meanwhile.
            current.tied().abandon();
        } else if (!owed
                && current.isRunning()
                && (left || (!gate.moveHoldingListeners().isEmpty() && current.couldCommit()))) {
            used = uses();
            closing = true;
            rebuild(
                    left
                            ? () -> current.abandon(bean)
                            : () -> failure = current.rest(bean).orElse(null));
        }
    }

    /** Its thread keeps the JVM alive, as those of Kafka Streams did. The new ones take after it in that. */
    private synchronized void rebuild(Runnable close) {
        if (owed) {
            return;
        }
        owed = true;
        Threads.startKeepingAlive("twin-kafka-switchover-streams-rebuild", () -> {
            attempt(close);
            closing = false;
            clients.onProgress();
            boolean started = false;
            while (!started && !closed) {
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(20));
                if (gate.isListening()) {
                    attempt(this::start);
                    started = failure == null && isOpen();
                }
            }
            owed = false;
            clients.onProgress();
        });
    }

    private boolean isOpen() {
        StreamsRun current = run;
        return current != null && !current.streams().state().hasCompletedShutdown();
    }

    private void start() {
        Optional.ofNullable(run).ifPresent(last -> last.tied().release());
        bean.stop();
        try {
            bean.start();
        } catch (RuntimeException e) {
            // The bean does not count as running, and so would never close it.
            Optional.ofNullable(run).ifPresent(half -> half.streams().close());
            throw e;
        }
        failure = null;
    }

    @Override
    public Uses uses() {
        StreamsRun current = run;
        if (current == null) {
            return Uses.NOTHING;
        }
        // While it is closed for a move it still counts as running, with all that it has read.
        Map<String, Uses.Group> before = new HashMap<>(used.groups());
        before.replaceAll((id, group) -> new Uses.Group(group.topics(), Set.of(), owed, group.fromBeginning()));
        return current.uses().and(Uses.of(Set.of(), before, Map.of()));
    }

    @Override
    public Optional<String> obstacle() {
        StreamsRun current = run;
        if (current == null && !owed) {
            return Optional.of(
                    name()
                            + " has never been started, so its topics are not known. Start it once, or ask again if it is starting.");
        }
        return notRestarted()
                .or(() -> Optional.ofNullable(current)
                        .filter(each -> each.streams().state() == KafkaStreams.State.REBALANCING)
                        .map(each -> name() + " is rebalancing or restoring its state. Ask again once it runs."));
    }

    @Override
    public Optional<String> notResting() {
        boolean working = opening || closing || isOpen();
        return working
                ? Optional.of(name()
                        + " has yet to close. Let it finish its rebalance, or raise twin-kafka.switchover.timeout.")
                : Optional.ofNullable(failure).map(why -> name() + " " + why + ".");
    }

    @Override
    public Optional<String> notRestarted() {
        StreamsRun current = run;
        return owed || (current != null && current.isRunning() && current.tied().areLeftBehind())
                ? Optional.of(
                        name() + " " + requireNonNullElse(failure, "has yet to start on the active cluster") + ".")
                : Optional.empty();
    }

    private String name() {
        return "The Kafka Streams application " + Printable.quoted(settings.applicationId());
    }

    @Override
    public void stateChanged() {
        LockSupport.unpark(thread);
    }

    @Override
    public void close() {
        closed = true;
        StreamsRun current = run;
        if (current != null) {
            if (!gate.state().isSure(System.nanoTime())
                    || closing
                    || current.tied().areLeftBehind()) {
                current.streams().close(Duration.ZERO);
                current.tied().abandon();
            }
            current.tied().release();
        }
    }
}
