package dev.twinkafka.internal.cluster.admin;

import dev.twinkafka.internal.support.KafkaLine;
import java.util.Collection;
import java.util.List;
import java.util.ServiceLoader;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.common.TopicPartition;

/**
 * The part of {@link GroupCalls} that also sees groups of other kinds than consumers. Kafka 3's admin client has no such
 * requests, so the starter for Spring Boot 3.5 brings its own.
 */
public interface OtherGroups {

    static OtherGroups ofThisClient() {
        return KafkaLine.KAFKA_4
                ? new Kafka4Groups()
                : ServiceLoader.load(OtherGroups.class, OtherGroups.class.getClassLoader())
                        .findFirst()
                        .orElseThrow(
                                () -> new IllegalStateException(
                                        "twin-kafka needs kafka-clients 4.1 or later, or else twin-kafka-spring-boot3-starter"));
    }

    GroupCalls.Listing list(Admin client);

    /** Of those of these groups that have the streams protocol. */
    Answers<String, Collection<MemberDescription>> streamsMembers(Admin client, List<String> groups);

    Answers<String, Boolean> hasWorkers(Admin client, String group);

    Set<TopicPartition> sharedBy(Admin client, String group);
}
