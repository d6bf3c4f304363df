package dev.twinkafka.internal.autoconfigure.cluster;

import dev.twinkafka.internal.autoconfigure.properties.KnownKeys;
import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.config.InvalidSettingException;
import dev.twinkafka.internal.environment.BootLine;
import dev.twinkafka.internal.environment.BootProperties;
import dev.twinkafka.internal.environment.ClusterVariables;
import dev.twinkafka.internal.environment.GivenKey;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.support.ResourceEditorRegistrar;
import org.springframework.boot.context.properties.bind.BindContext;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.PropertySourcesPlaceholdersResolver;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.convert.ApplicationConversionService;
import org.springframework.core.env.Environment;
import org.springframework.core.io.ResourceLoader;

/** Binds Boot's {@code KafkaProperties} under another cluster's prefix. As a bean it would displace the primary's. */
final class ClusterKafkaProperties {

    private static final Logger LOG = LoggerFactory.getLogger(ClusterKafkaProperties.class);

    /** Each is a file's location, and also the prefix of Boot's map; bound together, one of the two is lost. */
    private static final Pattern FILE_LOCATION = Pattern.compile("(producer|consumer)\\.properties(\\[\\d+])?");

    /** The keys that twin-kafka reads itself, without their dots and dashes. */
    private static final Pattern OWN_KEYS = Pattern.compile(
            "((producer|consumer)?bootstrapservers\\d*|(producer|consumer)enabled|cluster(alias|identity|vendor)"
                    + "|health(timeout|startupgrace|required)|(correlationid|traceid|traceparent)header)");

    private ClusterKafkaProperties() {}

    static BootProperties bind(ClusterName cluster, Environment environment, ResourceLoader loader) {
        ConfigurationPropertyName prefix = ConfigurationPropertyName.of(cluster.kafkaPrefix());
        int depth = prefix.getNumberOfElements();
        List<ConfigurationPropertySource> sources = ClusterVariables.sources(environment).stream()
                .map(source -> source.filter(name -> !(prefix.isAncestorOf(name)
                        && FILE_LOCATION.matcher(GivenKey.below(name, depth)).matches())))
                .toList();
        refuse(
                sources,
                prefix + ".jaas",
                "it would set the login of the whole JVM, the primary's too",
                "Use " + prefix + ".properties.sasl.jaas.config.");
        refuse(
                sources,
                prefix + ".streams",
                "Kafka Streams runs on the primary cluster only",
                "Remove it, or declare a StreamsBuilderFactoryBean of your own.");
        Set<String> bound = new HashSet<>();
        BindHandler recorder = new BindHandler() {
            @Override
            public Object onSuccess(
                    ConfigurationPropertyName name, Bindable<?> target, BindContext context, Object result) {
                bound.add(KnownKeys.squash(name.toString()));
                return result;
            }
        };
        Binder binder = new Binder(
                sources,
                new PropertySourcesPlaceholdersResolver(environment),
                ApplicationConversionService.getSharedInstance(),
                editors -> new ResourceEditorRegistrar(loader, environment).registerCustomEditors(editors));
        try {
            Object properties = binder.bindOrCreate(
                    prefix, Bindable.of(BootLine.CURRENT.types().properties()), recorder);
            GivenKey.under(cluster.kafkaPrefix(), sources)
                    .map(GivenKey::name)
                    .filter(name -> !bound.contains(KnownKeys.squash(name.toString()))
                            && !OWN_KEYS.matcher(KnownKeys.squash(GivenKey.below(name, depth)))
                                    .matches())
                    .distinct()
                    .filter(name -> !binder.bind(name, Bindable.of(String.class))
                            .orElseGet(String::new)
                            .isBlank())
                    .forEach(name -> reportUnknown(name, prefix));
            return new BootProperties(properties);
        } catch (BindException e) {
            ConfigurationProperty property = e.getProperty();
            boolean secret = e.getName().toString().matches(".*(password|key-store-key|properties).*");
            throw InvalidSettingException.of(
                    e.getName().toString(),
                    secret || property == null ? "(hidden)" : property.getValue(),
                    "it is not a valid " + e.getTarget().getType().toClass().getSimpleName(),
                    "Use a value that the same key takes under spring.kafka.");
        }
    }

    /** An application may keep keys of its own under the prefix, but one of Kafka's was surely meant to apply. */
    private static void reportUnknown(ConfigurationPropertyName name, ConfigurationPropertyName prefix) {
        String below = GivenKey.below(name, prefix.getNumberOfElements());
        String client =
                below.matches("(producer|consumer|admin)\\..+") ? below.substring(0, below.indexOf('.') + 1) : "";
        Stream.concat(ProducerConfig.configNames().stream(), ConsumerConfig.configNames().stream())
                .filter(key -> KnownKeys.squash(client + key).equals(KnownKeys.squash(below)))
                .findFirst()
                .ifPresent(key -> {
                    throw new InvalidSettingException(
                            name + " is not a setting, and would be ignored.",
                            "Write it as " + prefix + "." + client + "properties." + key + ".");
                });
        LOG.warn("{} is not a setting, and is ignored. Kafka's own keys go under {}.properties", name, prefix);
    }

    private static void refuse(List<ConfigurationPropertySource> sources, String group, String reason, String fix) {
        GivenKey.under(group, sources).findFirst().ifPresent(name -> {
            throw new InvalidSettingException(name + " is set, but " + reason + ".", fix);
        });
    }
}
