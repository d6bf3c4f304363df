package dev.twinkafka.internal.factories;

import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.cluster.client.Reachability;
import dev.twinkafka.internal.cluster.settings.ConnectionKeys;
import dev.twinkafka.internal.environment.BootProperties;
import dev.twinkafka.internal.switchover.clients.FollowingClients;
import dev.twinkafka.internal.switchover.protocol.InstanceState;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.kafka.core.KafkaAdmin;

/**
 * The {@link KafkaAdmin} that twin-kafka declares for a cluster. Where the cluster is down at start-up, it creates the
 * declared topics once the cluster is back, and does not hold up the start. Under a switchover the plain one works on
 * the active cluster.
 */
public final class ClusterAdmin extends KafkaAdmin implements AutoCloseable {

    private static final Logger LOG = LoggerFactory.getLogger(ClusterAdmin.class);

    private final KafkaCluster own;
    private final RetirementWatch retirements;
    private final boolean autoCreate;
    private final boolean failFast;
    private final SimpleAsyncTaskExecutor background = new SimpleAsyncTaskExecutor("twin-kafka-topics-");
    private final CountDownLatch closed = new CountDownLatch(1);
    private volatile @Nullable FollowingClients following;

    public ClusterAdmin(KafkaCluster cluster, RetirementWatch retirements, BootProperties withAdmin) {
        this(
                cluster,
                retirements,
                cluster.configuration().admin(withAdmin),
                withAdmin.is("admin.autoCreate"),
                withAdmin.is("admin.failFast"));
        withAdmin
                .get("admin.closeTimeout", Duration.class)
                .ifPresent(timeout -> setCloseTimeout((int) timeout.toSeconds()));
        withAdmin
                .get("admin.operationTimeout", Duration.class)
                .ifPresent(timeout -> setOperationTimeout((int) timeout.toSeconds()));
        setModifyTopicConfigs(withAdmin.is("admin.modifyTopicConfigs"));
    }

    public ClusterAdmin(
            KafkaCluster cluster,
            RetirementWatch retirements,
            Map<String, Object> settings,
            boolean autoCreate,
            boolean failFast) {
        super(settings);
        this.own = cluster;
        this.retirements = retirements;
        this.failFast = failFast;
        this.autoCreate = autoCreate;
        setFatalIfBrokerNotAvailable(failFast);
        setAutoCreate(autoCreate);
        background.setDaemon(true);
    }

    /** If it is the primary's, it works from now on where these clients do. */
    public void follow(FollowingClients clients) {
        following = own.clusterName().isPrimary() ? clients : null;
    }

    public boolean follows() {
        return following != null;
    }

    /** Null while the active cluster is not known. */
    private @Nullable KafkaCluster current() {
        FollowingClients clients = following;
        if (clients == null) {
            return own;
        }
        InstanceState state = clients.gate().state();
        return state.active() == null ? null : (KafkaCluster) clients.cluster(state.onStandby());
    }

    /** Waits as a listener does for its start. */
    private @Nullable KafkaCluster awaitCurrent() {
        FollowingClients clients = following;
        if (clients != null && current() == null) {

            clients.gate().awaitListening();
        }
        return current();
    }

    @Override
    public void afterSingletonsInstantiated() {
        List<String> topics = newTopics().stream().map(NewTopic::name).toList();
        if (!autoCreate || topics.isEmpty()) {
            super.afterSingletonsInstantiated();
            return;
        }
        retirements.learnIfWanted();
        KafkaCluster cluster = awaitCurrent();
        if (cluster != null && !cluster.createsTopics()) {
            LOG.info(
                    "Cluster '{}' has its topics provisioned by other means, so these are not created: {}",
                    cluster.alias(),
                    topics);
        } else if (cluster != null && cluster.isGone()) {
            background.execute(this::createOnceReached);
        } else if (failFast || isReached(cluster)) {
            super.afterSingletonsInstantiated();
        } else {
            LOG.warn(
                    "{} does not answer; these topics are created when it does: {}",
                    cluster == null ? "The active cluster" : "Cluster '" + cluster.alias() + "'",
                    topics);
            background.execute(this::createOnceReached);
        }
    }

    @Override
    protected Admin createAdmin() {
        KafkaCluster cluster = awaitCurrent();
        if (cluster == null) {
            throw new KafkaException(
                    "The switchover's control topic does not say which cluster is active, so no admin client is made");
        }
        cluster.requireInService();
        cluster.wake();
        return Admin.create(on(cluster, getAdminConfig()));
    }

    /** Never blocks: they are the primary's until the active cluster is known. */
    @Override
    public Map<String, Object> getConfigurationProperties() {
        return Collections.unmodifiableMap(on(requireNonNullElse(current(), own), super.getConfigurationProperties()));
    }

    /** Its own settings with a cluster's address and login. Nothing of the other's login stays. */
    private Map<String, Object> on(KafkaCluster cluster, Map<String, Object> settings) {
        if (cluster == own) {
            return settings;
        }
        Map<String, Object> theirs = cluster.settings().producer().addressIsDefault()
                ? cluster.producerSettings()
                : cluster.configuration().admin(cluster.configuration().spring().properties());
        Map<String, Object> values = new HashMap<>(settings);
        values.keySet().removeAll(ConnectionKeys.of(settings).keySet());
        values.putAll(ConnectionKeys.of(theirs));
        return values;
    }

    /** Observation asks for it before a send, so under a switchover it never blocks. */
    @Override
    public @Nullable String clusterId() {
        return follows() || own.isGone() ? getClusterId() : super.clusterId();
    }

    @Override
    public @Nullable String getClusterId() {
        return follows()
                ? Optional.ofNullable(current())
                        .flatMap(KafkaCluster::clusterId)
                        .orElse(null)
                : super.getClusterId();
    }

    /** A refused login counts: waiting will not help, and the attempt to create the topics reports it. */
    private boolean isReached(@Nullable KafkaCluster cluster) {
        if (cluster == null || cluster.isGone() || !cluster.createsTopics()) {
            return false;
        }
        cluster.wake();
        Reachability result = cluster.probeWith(on(cluster, super.getConfigurationProperties()));
        return result.answered() || result.refused();
    }

    private void createOnceReached() {
        try {
            while (!closed.await(1, TimeUnit.SECONDS)) {
                if (isReached(current()) && closed.getCount() > 0) {
                    super.afterSingletonsInstantiated();
                    return;
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public void close() {
        closed.countDown();
    }
}
