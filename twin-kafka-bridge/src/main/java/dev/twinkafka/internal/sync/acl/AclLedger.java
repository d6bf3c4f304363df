package dev.twinkafka.internal.sync.acl;

import dev.twinkafka.internal.control.ControlRecord;
import dev.twinkafka.internal.control.ControlTopic;
import java.util.List;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;

/**
 * The ACLs that routes have made on one cluster, from its control topic. Only these are ever removed.
 *
 * @param entries by the ACL as it stands on that cluster
 */
record AclLedger(List<Entry> entries) {

    private static final String KIND = "acl";

    /**
     * @param sourceCluster the hash of the identity of the cluster that it was copied from
     * @param group that of the route which made it
     * @param sourceName the topic or group that it was copied for
     */
    record Entry(AclBinding acl, long sourceCluster, String group, String sourceName) {

        ControlRecord toRecord(boolean stands) {
            return ControlRecord.of(
                    KIND,
                    List.of(
                            Long.toHexString(sourceCluster),
                            group,
                            acl.pattern().resourceType(),
                            acl.pattern().name(),
                            acl.entry().principal(),
                            acl.entry().host(),
                            acl.entry().operation(),
                            acl.entry().permissionType()),
                    stands ? List.of(sourceName) : null);
        }
    }

    static AclLedger in(ControlTopic control) {
        return new AclLedger(control.entries(KIND).stream()
                .flatMap(record -> record
                        .read((key, value) -> new Entry(
                                new AclBinding(
                                        new ResourcePattern(
                                                ResourceType.valueOf(key.get(2)), key.get(3), PatternType.LITERAL),
                                        new AccessControlEntry(
                                                key.get(4),
                                                key.get(5),
                                                AclOperation.valueOf(key.get(6)),
                                                AclPermissionType.valueOf(key.get(7)))),
                                Long.parseUnsignedLong(key.get(0), 16),
                                key.get(1),
                                value.get(0)))
                        .stream())
                .toList());
    }
}
