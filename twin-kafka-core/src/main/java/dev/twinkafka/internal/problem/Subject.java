package dev.twinkafka.internal.problem;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.settings.ClusterName;
import org.apache.kafka.common.TopicPartition;

/** What a problem is about. */
public sealed interface Subject {

    /** Whatever reports the problem, such as the route that holds it. */
    Subject REPORTER = new Reporter();

    static Subject of(Cluster cluster) {
        return new OfCluster(cluster.clusterName(), cluster.alias(), cluster.bootstrapServers());
    }

    record Reporter() implements Subject {}

    record OfCluster(ClusterName name, String alias, String address) implements Subject {}

    record OfRegistry(ClusterName cluster) implements Subject {}

    record OfRoute(String id) implements Subject {}

    record OfTopic(String name) implements Subject {}

    record OfPartition(TopicPartition partition) implements Subject {}

    /** A source record that blocks a route's partition, and that an operator could skip. */
    record OfRecord(String route, TopicPartition partition, long offset) implements Subject {

        /** As commands take it. */
        public String name() {
            return partition + "@" + offset;
        }
    }

    record OfGroup(String id) implements Subject {}

    record OfInstance(String id) implements Subject {}
}
