package dev.twinkafka.internal.control;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.ClusterIdentity;
import dev.twinkafka.internal.cluster.Retirement;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Retirements as the control topic stores them. Of those about one cluster, the latest on any cluster counts. */
public final class Retirements {

    private static final String KIND = "retired";

    private Retirements() {}

    /**
     * Records on the clusters that remain that one is retired.
     *
     * @param advertised its brokers' own addresses, as far as they are known
     * @throws org.apache.kafka.common.KafkaException unless all have stored it
     */
    public static Retirement retire(
            Cluster cluster, List<String> advertised, String by, List<? extends Cluster> remaining) {
        ClusterIdentity identity = ClusterIdentity.of(cluster).orElse(null);
        // A service may have one address for several clusters, and tell them apart by the login.
        Set<String> inUse = remaining.stream()
                .flatMap(other -> Stream.of(other.bootstrapServers().split(",")))
                .collect(Collectors.toSet());
        List<String> addresses = Stream.concat(
                        Stream.of(cluster.bootstrapServers().split(",")), advertised.stream())
                .filter(address -> identity == null || !inUse.contains(address))
                .toList();
        return store(
                new Retirement(identity, List.of(), cluster.alias(), Instant.now(), by, false).alsoAt(addresses),
                remaining);
    }

    /** @throws org.apache.kafka.common.KafkaException unless all have stored that it is undone */
    public static Retirement undo(Retirement retirement, String by, List<? extends Cluster> remaining) {
        return store(
                new Retirement(
                        retirement.identity(), retirement.addresses(), retirement.alias(), Instant.now(), by, true),
                remaining);
    }

    /** It is dated after all that is stored, so that it counts even if this clock is behind. */
    private static Retirement store(Retirement wanted, List<? extends Cluster> remaining) {
        List<ControlTopic> topics = remaining.stream().map(ControlTopic::of).toList();
        topics.forEach(ControlTopic::refreshOrFail);
        Instant time = topics.stream()
                .flatMap(topic -> in(topic).stream())
                .map(earlier -> earlier.time().plusMillis(1))
                .reduce(wanted.time(), BinaryOperator.maxBy(Comparator.naturalOrder()));
        Retirement dated = new Retirement(
                wanted.identity(), wanted.addresses(), wanted.alias(), time, wanted.by(), wanted.undone());
        topics.forEach(topic -> topic.write(List.of(toRecord(dated))));
        return dated;
    }

    /** As the topic was last read, those that were undone included. */
    public static List<Retirement> in(ControlTopic topic) {
        return topic.entries(KIND).stream()
                .flatMap(record -> record
                        .read((key, value) -> new Retirement(
                                value.get(4).isEmpty() ? null : ClusterIdentity.parse(value.get(4)),
                                List.of(value.get(5).split(",")),
                                value.get(3),
                                Instant.ofEpochMilli(Long.parseLong(value.get(1))),
                                value.get(2),
                                !value.get(0).equals(KIND)))
                        .stream())
                .toList();
    }

    public static ControlRecord toRecord(Retirement retirement) {
        ClusterIdentity identity = retirement.identity();
        return ControlRecord.of(
                KIND,
                List.of(retirement.key()),
                List.of(
                        retirement.undone() ? "undone" : KIND,
                        retirement.time().toEpochMilli(),
                        retirement.by(),
                        retirement.alias(),
                        identity == null ? "" : identity.format(),
                        String.join(",", retirement.addresses())));
    }
}
