package dev.twinkafka.internal.cluster.admin;

import static dev.twinkafka.internal.cluster.admin.AdminCalls.READ_TIMEOUT_MS;
import static dev.twinkafka.internal.cluster.admin.AdminCalls.WRITE_TIMEOUT_MS;

import dev.twinkafka.internal.support.Waits;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.CreateAclsOptions;
import org.apache.kafka.clients.admin.DeleteAclsOptions;
import org.apache.kafka.clients.admin.DescribeAclsOptions;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.errors.SecurityDisabledException;

/** Every request about ACLs, each with a deadline. */
public final class AclCalls {

    /** A controller takes at most 10,000 in one request. */
    private static final int PER_REQUEST = 1_000;

    private final Admin client;

    AclCalls(Admin client) {
        this.client = client;
    }

    /** Empty where the cluster has no authorizer. */
    public Optional<Collection<AclBinding>> all() {
        try {
            return Optional.of(AdminCalls.get(
                    client.describeAcls(AclBindingFilter.ANY, new DescribeAclsOptions().timeoutMs(READ_TIMEOUT_MS))
                            .values()));
        } catch (SecurityDisabledException e) {
            return Optional.empty();
        }
    }

    public void create(List<AclBinding> acls) {
        for (int from = 0; from < acls.size(); from += PER_REQUEST) {
            AdminCalls.get(client.createAcls(
                            acls.subList(from, Math.min(acls.size(), from + PER_REQUEST)),
                            new CreateAclsOptions().timeoutMs(WRITE_TIMEOUT_MS))
                    .all());
        }
    }

    public void delete(List<AclBinding> acls) {
        if (!acls.isEmpty()) {
            AdminCalls.get(client.deleteAcls(
                            acls.stream().map(AclBinding::toFilter).toList(),
                            new DeleteAclsOptions().timeoutMs(WRITE_TIMEOUT_MS))
                    .all());
        }
    }

    /** Brokers hear of new ACLs a moment after the controller has taken them. */
    public void awaitShown(Set<AclBinding> acls) {
        if (!acls.isEmpty()
                && !Waits.until(
                        Duration.ofMillis(READ_TIMEOUT_MS),
                        Duration.ofMillis(50),
                        () -> Set.copyOf(all().orElseThrow()).containsAll(acls))) {
            throw new KafkaException("New ACLs were taken, and do not show");
        }
    }
}
