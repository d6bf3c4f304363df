package dev.twinkafka.autoconfigure;

import dev.twinkafka.cluster.ClientRole;
import dev.twinkafka.cluster.PropertyFile;
import dev.twinkafka.cluster.SettingReader;
import dev.twinkafka.cluster.Side;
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
        boolean found = hasUrl(side, context.getEnvironment(), context.getResourceLoader());
        return new ConditionOutcome(found, side.key("schema.registry.url") + (found ? " is set" : " is not set"));
    }

    static boolean hasUrl(Side side, Environment environment, ResourceLoader loader) {
        return RegistryProperties.of(side, environment, loader).client().containsKey(RegistryProperties.URL)
                || Stream.of(ClientRole.values())
                        .flatMap(role -> clientFile(side, role, environment, loader).stream())
                        .anyMatch(file ->
                                RegistryProperties.clientKeysIn(file.values()).containsKey(RegistryProperties.URL));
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
