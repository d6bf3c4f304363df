package dev.twinkafka.internal.autoconfigure.switchover;

import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.autoconfigure.cluster.ClusterWiring;
import dev.twinkafka.internal.autoconfigure.properties.KeyChecks;
import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.internal.cluster.settings.ClientRole;
import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.environment.SettingReader;
import dev.twinkafka.internal.factories.KafkaCluster;
import dev.twinkafka.internal.operations.move.ApplicationSwitchover;
import dev.twinkafka.internal.operations.move.MoveRequests;
import dev.twinkafka.internal.runtime.BridgeEngine;
import dev.twinkafka.internal.switchover.SwitchoverSettings;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotatedTypeMetadata;

/** Reads the keys under {@code twin-kafka.switchover}. As a condition, it matches where the name is set. */
public final class SwitchoverKeys implements org.springframework.context.annotation.Condition {

    private static final KeyChecks CHECKS = new KeyChecks("twin-kafka.switchover");

    /** A bean of this type has the application watch the switchover and take no part in it. */
    public record Observer() {}

    @Override
    public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
        return new SettingReader(context.getEnvironment())
                .text(CHECKS.prefix() + ".name")
                .isPresent();
    }

    /** The name is empty where none is set, as it may be for a command. */
    public static SwitchoverSettings read(Environment environment, ClusterWiring wiring) {
        SettingReader reader = new SettingReader(environment);
        String name = requireNonNullElse(
                CHECKS.text("name", reader.text(CHECKS.prefix() + ".name").orElse(null)), "");
        if (!name.matches("[A-Za-z0-9._-]{0,100}")) {
            throw CHECKS.wrong(
                    "name", name, "it is not a plain name", "Use up to 100 letters, digits, '.', '_' and '-'.");
        }
        String label = reader.text(CHECKS.prefix() + ".standby").orElse(ClusterName.SECONDARY.label());
        List<KafkaCluster> others = wiring.clusters().stream().skip(1).toList();
        KafkaCluster standby = others.stream()
                .filter(cluster -> cluster.clusterName().label().equalsIgnoreCase(label))
                .findFirst()
                .orElseThrow(() -> CHECKS.wrong(
                        "standby",
                        label,
                        "it is not one of "
                                + others.stream().map(KafkaCluster::clusterName).toList(),
                        "Set it to one of these."));
        KafkaCluster primary = wiring.cluster(ClusterName.PRIMARY);
        for (KafkaCluster cluster : List.of(primary, standby)) {
            wiring.retirements().uses(cluster.clusterName());
            for (ClientRole role : ClientRole.values()) {
                cluster.settings().require(role, name.isEmpty() ? "A switchover" : CHECKS.prefix() + ".name=" + name);
            }
        }
        return new SwitchoverSettings(name, primary, standby, timeout(reader));
    }

    /** Where no name is set, the keys are read for each request, so that nothing is asked of the clusters until then. */
    public static Supplier<MoveRequests> requests(ApplicationContext context) {
        return () -> Optional.ofNullable(
                        context.getBeanProvider(ApplicationSwitchover.class).getIfAvailable())
                .map(ApplicationSwitchover::requests)
                .orElseGet(() -> new MoveRequests(
                        read(context.getEnvironment(), context.getBean(ClusterWiring.class)),
                        context.getBean(Clusters.class),
                        context.getBean(BridgeEngine.class)::routes,
                        ""));
    }

    private static Duration timeout(SettingReader reader) {
        Duration timeout = reader.duration(CHECKS.prefix() + ".timeout").orElse(Duration.ofSeconds(30));
        if (timeout.compareTo(Duration.ofSeconds(1)) < 0 || timeout.compareTo(Duration.ofHours(1)) > 0) {
            throw CHECKS.wrong(
                    "timeout", timeout.toMillis() + "ms", "it is out of range", "Set it to between 1s and 1h.");
        }
        return timeout;
    }
}
