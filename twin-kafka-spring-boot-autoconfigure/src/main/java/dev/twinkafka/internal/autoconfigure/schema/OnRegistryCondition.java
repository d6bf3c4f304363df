package dev.twinkafka.internal.autoconfigure.schema;

import dev.twinkafka.cluster.Side;
import dev.twinkafka.internal.cluster.settings.ClientRole;
import dev.twinkafka.internal.config.PropertyFile;
import dev.twinkafka.internal.config.SettingReader;
import dev.twinkafka.internal.schema.rest.RegistrySettings;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.boot.autoconfigure.condition.ConditionOutcome;
import org.springframework.boot.autoconfigure.condition.SpringBootCondition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.core.env.Environment;
import org.springframework.core.io.ResourceLoader;
import org.springframework.core.type.AnnotatedTypeMetadata;

/** Looks for a registry's URL before any bean exists, in the places where {@link ClusterRegistry} will. */
final class OnRegistryCondition extends SpringBootCondition {

    @Override
    public ConditionOutcome getMatchOutcome(ConditionContext context, AnnotatedTypeMetadata metadata) {
        Side side = metadata.getAnnotations().get(ConditionalOnRegistry.class).getEnum("value", Side.class);
        return outcome(side, context.getEnvironment(), context.getResourceLoader());
    }

    static boolean hasUrl(Side side, Environment environment, ResourceLoader loader) {
        return outcome(side, environment, loader).isMatch();
    }

    private static ConditionOutcome outcome(Side side, Environment environment, ResourceLoader loader) {
        String key = side.key("schema.registry.url");
        return url(side, environment, loader)
                .map(url -> RegistrySettings.unsupported(key, url)
                        .map(problem -> ConditionOutcome.noMatch(problem.problem() + " " + problem.fix()))
                        .orElse(ConditionOutcome.match(key + " is set")))
                .orElse(ConditionOutcome.noMatch(key + " is not set"));
    }

    private static Optional<String> url(Side side, Environment environment, ResourceLoader loader) {
        return Optional.ofNullable(RegistryProperties.of(side, environment, loader)
                        .client()
                        .get(RegistryProperties.URL))
                .or(() -> Stream.of(ClientRole.PRODUCER, ClientRole.CONSUMER)
                        .flatMap(role -> clientFile(side, role, environment, loader).stream())
                        .flatMap(file -> Stream.ofNullable(
                                RegistryProperties.clientKeysIn(file.values()).get(RegistryProperties.URL)))
                        .findFirst());
    }

    private static Optional<PropertyFile> clientFile(
            Side side, ClientRole role, Environment environment, ResourceLoader loader) {
        String key = side.key("kafka." + role.label());
        return new SettingReader(environment).flag(key + ".enabled").orElse(true)
                ? PropertyFile.find(
                        environment, loader, key + ".properties", "classpath:/" + key.replace('.', '-') + ".properties")
                : Optional.empty();
    }
}
