package dev.twinkafka.internal.autoconfigure.schema;

import dev.twinkafka.internal.cluster.settings.ClientRole;
import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.environment.PropertyFile;
import dev.twinkafka.internal.environment.SettingReader;
import dev.twinkafka.internal.schema.rest.RegistrySettings;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.boot.autoconfigure.condition.ConditionOutcome;
import org.springframework.boot.autoconfigure.condition.SpringBootCondition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.core.env.Environment;
import org.springframework.core.io.ResourceLoader;
import org.springframework.core.type.AnnotatedTypeMetadata;

/** Matches where the primary has a registry. It looks for the URL before any bean exists, where {@link ClusterRegistry} will. */
public final class OnRegistryCondition extends SpringBootCondition {

    @Override
    public ConditionOutcome getMatchOutcome(ConditionContext context, AnnotatedTypeMetadata metadata) {
        return outcome(ClusterName.PRIMARY, context.getEnvironment(), context.getResourceLoader());
    }

    static boolean hasUrl(ClusterName clusterName, Environment environment, ResourceLoader loader) {
        return outcome(clusterName, environment, loader).isMatch();
    }

    private static ConditionOutcome outcome(ClusterName clusterName, Environment environment, ResourceLoader loader) {
        String key = clusterName.key("schema.registry.url");
        return url(clusterName, environment, loader)
                .map(url -> RegistrySettings.unsupported(key, url)
                        .map(problem -> ConditionOutcome.noMatch(problem.problem() + " " + problem.fix()))
                        .orElse(ConditionOutcome.match(key + " is set")))
                .orElse(ConditionOutcome.noMatch(key + " is not set"));
    }

    private static Optional<String> url(ClusterName clusterName, Environment environment, ResourceLoader loader) {
        return Optional.ofNullable(RegistryProperties.of(clusterName, environment, loader)
                        .client()
                        .get(RegistryProperties.URL))
                .or(() -> Stream.of(ClientRole.PRODUCER, ClientRole.CONSUMER)
                        .flatMap(role -> clientFile(clusterName, role, environment, loader).stream())
                        .flatMap(file -> Stream.ofNullable(
                                RegistryProperties.clientKeysIn(file.values()).get(RegistryProperties.URL)))
                        .findFirst());
    }

    private static Optional<PropertyFile> clientFile(
            ClusterName clusterName, ClientRole role, Environment environment, ResourceLoader loader) {

        return new SettingReader(environment).flag(role.enabledKey(clusterName)).orElse(true)
                ? PropertyFile.find(environment, loader, role.fileKey(clusterName), role.defaultFile(clusterName))
                : Optional.empty();
    }
}
