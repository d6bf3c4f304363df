package dev.twinkafka.internal.cluster.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeAclsResult;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AclCallsTests {

    /** The first two rows are Confluent Cloud, and the others Apache Kafka with a user whose name is a number. */
    @ParameterizedTest
    @CsvSource({
        "User:123 User:*,    User:sa-1 User:*, User:sa-1 User:*",
        "User:123 User:*,    UserV2:sa-1,      User:sa-1 User:*",
        "User:123 User:bob,  '',               User:123 User:bob",
        "User:123 UserV2:*,  UserV2:*,         User:123 UserV2:*"
    })
    void accountsAreListedAsTheirAclsWereMade(String unfiltered, String filtered, String expected) {
        Admin admin = mock(Admin.class);
        when(admin.describeAcls(any(), any())).thenAnswer(call -> {
            String principal =
                    call.<AclBindingFilter>getArgument(0).entryFilter().principal();
            return mock(
                    DescribeAclsResult.class,
                    values -> KafkaFuture.completedFuture(acls("UserV2:*".equals(principal) ? filtered : unfiltered)));
        });

        assertThat(new AclCalls(admin).all().orElseThrow()).containsExactlyInAnyOrderElementsOf(acls(expected));
    }

    private static List<AclBinding> acls(String principals) {
        return Stream.of(principals.split(" "))
                .filter(principal -> !principal.isEmpty())
                .map(principal -> new AclBinding(
                        new ResourcePattern(ResourceType.TOPIC, "orders", PatternType.LITERAL),
                        new AccessControlEntry(principal, "*", AclOperation.READ, AclPermissionType.ALLOW)))
                .toList();
    }
}
