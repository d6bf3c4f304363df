package dev.twinkafka.internal.switchover;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.Rights;
import dev.twinkafka.internal.cluster.client.Reachability;
import dev.twinkafka.internal.schema.Schemas;
import dev.twinkafka.internal.support.Printable;
import dev.twinkafka.internal.switchover.clients.FollowingClients;
import dev.twinkafka.internal.switchover.protocol.Uses;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.acl.AclOperation;

/** An instance's check that it could work on the cluster that a move is to. */
final class StandbyCheck {

    private StandbyCheck() {}

    /** Returns what is wrong. If nothing is, the instance's producers are connected there. */
    static List<String> run(Cluster target, boolean onStandby, Uses uses, FollowingClients clients, Schemas schemas) {
        List<String> problems = new ArrayList<>();
        String lacks = "Its login on the " + target.alias() + " cluster lacks ";
        try {
            Reachability reached = target.probe();
            if (!reached.answered()) {
                return List.of("It cannot use the " + target.alias() + " cluster (" + target.bootstrapServers() + "): "
                        + reached.error());
            }
            target.settings()
                    .vendor()
                    .refusedCodec(target.producerSettings())
                    .ifPresent(
                            codec -> problems.add(
                                    "The " + target.alias() + " cluster takes no records with compression.type=" + codec
                                            + ". Set that cluster's producer to none, or to gzip if its tier has compression."));
            Rights reading = new Rights(target.readingAdmin());
            Stream.of(
                            new Rights(target.writingAdmin())
                                    .lackingOnTopics(clients.written(), List.of(AclOperation.WRITE)),
                            reading.lackingOnTopics(uses.read(), List.of(AclOperation.READ)))
                    .forEach(lacking -> lacking.forEach((right, topics) -> problems.add(
                            lacks + right + " on the topics " + Printable.list(topics, ", ", 10) + ". Grant it.")));
            reading.unreadableGroups(uses.groups().keySet())
                    .forEach(group ->
                            problems.add(lacks + "READ on the group " + Printable.quoted(group) + ". Grant it."));
            if (clients.usesRegistry()) {
                schemas.probe(target.clusterName());
            }
            if (problems.isEmpty()) {
                clients.prepare(
                        onStandby,
                        target.writingAdmin()
                                .describe(clients.written())
                                .found()
                                .keySet());
            }
        } catch (RuntimeException e) {
            problems.add("It cannot use the " + target.alias() + " cluster: " + target.describe(e));
        }
        return problems;
    }
}
