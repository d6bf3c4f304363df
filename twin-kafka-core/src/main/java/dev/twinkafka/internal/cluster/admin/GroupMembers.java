package dev.twinkafka.internal.cluster.admin;

import dev.twinkafka.internal.support.Printable;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.DescribeConsumerGroupsOptions;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.errors.GroupIdNotFoundException;

/** Asks who is in consumer groups. Brokers before Kafka 2.6 list groups without their states, and only this tells. */
public final class GroupMembers {

    private GroupMembers() {}

    /** A group that does not exist has none. */
    public static Answers<String, Collection<MemberDescription>> of(AdminCalls admin, Collection<String> groups) {
        Answers<String, Collection<MemberDescription>> members = Answers.of(
                groups.isEmpty()
                        ? Map.of()
                        : admin.client()
                                .describeConsumerGroups(
                                        groups,
                                        new DescribeConsumerGroupsOptions().timeoutMs(AdminCalls.READ_TIMEOUT_MS))
                                .describedGroups(),
                ConsumerGroupDescription::members);
        for (String group : groups) {
            if (members.failed().get(group) instanceof GroupIdNotFoundException) {
                members.failed().remove(group);
                members.found().put(group, List.of());
            }
        }
        return members;
    }

    /** Whether the listing says that the group has some. */
    public static boolean areListed(GroupListing listing) {
        return listing.groupState()
                .filter(state -> state != GroupState.EMPTY && state != GroupState.DEAD && state != GroupState.UNKNOWN)
                .isPresent();
    }

    /** Whether the listing leaves open that the group has some. */
    public static boolean mayExist(GroupListing listing) {
        return listing.groupState()
                .filter(state -> state == GroupState.EMPTY || state == GroupState.DEAD)
                .isEmpty();
    }

    /** The first few, for a message. */
    public static String describe(Collection<MemberDescription> members) {
        return Printable.list(
                members.stream()
                        .map(member -> Printable.of(member.clientId() + " at " + member.host(), 100))
                        .toList(),
                ", ",
                5);
    }
}
