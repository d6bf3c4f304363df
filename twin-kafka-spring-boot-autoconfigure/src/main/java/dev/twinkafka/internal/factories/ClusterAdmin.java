package dev.twinkafka.internal.factories;

import dev.twinkafka.internal.cluster.client.Reachability;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.properties.PropertyMapper;
import org.springframework.boot.kafka.autoconfigure.KafkaProperties;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.kafka.core.KafkaAdmin;

/**
 * The {@link KafkaAdmin} that twin-kafka declares for a cluster. Where the cluster is down at start-up, it creates the
 * declared topics once the cluster is back, and does not hold up the start.
 */
public final class ClusterAdmin extends KafkaAdmin implements AutoCloseable {

    private static final Logger LOG = LoggerFactory.getLogger(ClusterAdmin.class);

    private final KafkaCluster cluster;

    private final boolean autoCreate;

    private final boolean failFast;

    private final SimpleAsyncTaskExecutor background = new SimpleAsyncTaskExecutor("twin-kafka-topics-");

    private final CountDownLatch closed = new CountDownLatch(1);

    public ClusterAdmin(KafkaCluster cluster, KafkaProperties withAdmin) {
        super(cluster.configuration().admin(withAdmin));
        KafkaProperties.Admin properties = withAdmin.getAdmin();
        this.cluster = cluster;
        this.failFast = properties.isFailFast();
        this.autoCreate = properties.isAutoCreate();
        PropertyMapper map = PropertyMapper.get();
        map.from(properties.getCloseTimeout()).asInt(Duration::getSeconds).to(this::setCloseTimeout);
        map.from(properties.getOperationTimeout()).asInt(Duration::getSeconds).to(this::setOperationTimeout);
        setFatalIfBrokerNotAvailable(failFast);
        setAutoCreate(autoCreate);
        setModifyTopicConfigs(properties.isModifyTopicConfigs());
        background.setDaemon(true);
    }

    @Override
    public void afterSingletonsInstantiated() {
        List<String> topics = newTopics().stream().map(NewTopic::name).toList();
        if (!autoCreate || topics.isEmpty()) {
            super.afterSingletonsInstantiated();
        } else if (!cluster.createsTopics()) {
            LOG.info(
                    "Cluster '{}' has its topics provisioned by other means, so these are not created: {}",
                    cluster.alias(),
                    topics);
        } else if (failFast || isReached()) {
            super.afterSingletonsInstantiated();
        } else {
            LOG.warn(
                    "Cluster '{}' does not answer; these topics are created when it does: {}", cluster.alias(), topics);
            background.execute(this::createOnceReached);
        }
    }

    @Override
    protected Admin createAdmin() {
        cluster.wake();
        return super.createAdmin();
    }

    /** A refused login counts: waiting will not help, and the attempt to create the topics reports it. */
    private boolean isReached() {
        cluster.wake();
        Reachability result = cluster.probeWith(getConfigurationProperties());
        return result.answered() || result.refused();
    }

    private void createOnceReached() {
        try {
            while (!closed.await(1, TimeUnit.SECONDS)) {
                if (isReached() && closed.getCount() > 0) {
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
