package dev.twinkafka.internal.autoconfigure.schema;

import dev.twinkafka.internal.autoconfigure.cluster.ClusterWiring;
import dev.twinkafka.internal.cluster.settings.ClientRole;
import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.config.InvalidSettingException;
import dev.twinkafka.internal.environment.SerializerSettings;
import dev.twinkafka.internal.schema.IdTranslator;
import dev.twinkafka.internal.schema.Schemas;
import dev.twinkafka.internal.schema.ValueCodec;
import dev.twinkafka.internal.schema.codec.JsonValues;
import dev.twinkafka.internal.schema.rest.RegistrySettings;
import dev.twinkafka.internal.schema.rest.RestRegistryClient;
import dev.twinkafka.internal.schema.translate.CachingIdTranslator;
import dev.twinkafka.internal.schema.translate.CompatibilityLevels;
import dev.twinkafka.internal.schema.translate.SchemaCarrier;
import dev.twinkafka.internal.schema.translate.SubjectStrategy;
import dev.twinkafka.internal.schema.wire.Part;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.ApplicationContext;

/** The registries of those clusters that have one. */
public final class ClusterRegistries implements Schemas, SerializerSettings, AutoCloseable {

    private static final Logger LOG = LoggerFactory.getLogger(ClusterRegistries.class);

    /** Kept for whatever needs that registry, since an application that does not must still start. */
    private final Map<ClusterName, InvalidSettingException> unsupported = new HashMap<>();

    private final Map<ClusterName, ClusterRegistry> registries = new HashMap<>();

    private final ClusterWiring clusters;

    private final JsonValues json;

    public ClusterRegistries(ClusterWiring clusters, ApplicationContext context, JsonValues json) {
        this.clusters = clusters;
        this.json = json;
        for (ClusterName clusterName : clusters.names()) {
            ClusterRegistry.unsupported(clusters.cluster(clusterName), context)
                    .ifPresentOrElse(
                            problem -> {
                                unsupported.put(clusterName, problem);
                                LOG.warn(
                                        "{} twin-kafka's schema features are off on the {} cluster",
                                        problem.problem(),
                                        clusterName.label());
                            },
                            () -> ClusterRegistry.read(clusters.cluster(clusterName), context, json)
                                    .ifPresent(registry -> registries.put(clusterName, registry)));
        }
    }

    @Override
    public byte[] json(Object value) {
        return json.json(value);
    }

    @Override
    public boolean hasRegistry(ClusterName clusterName) {
        return registries.containsKey(clusterName);
    }

    @Override
    public void probe(ClusterName clusterName) {
        if (hasRegistry(clusterName)) {
            Stream.of(ClientRole.values())
                    .map(get(clusterName)::client)
                    .distinct()
                    .forEach(RestRegistryClient::probe);
        }
    }

    @Override
    public boolean registriesDiffer(ClusterName one, ClusterName other) {
        return hasRegistry(one) && hasRegistry(other) && !settings(one).isSameRegistryAs(settings(other));
    }

    @Override
    public ValueCodec codec(ClusterName clusterName) {
        return get(clusterName).codec();
    }

    @Override
    public IdTranslator translator(ClusterName from, ClusterName to, boolean key, String strategy, boolean register) {
        RestRegistryClient source = get(from).client(ClientRole.CONSUMER);
        RestRegistryClient target = get(to).client(ClientRole.PRODUCER);
        Duration ttl = Collections.min(
                List.of(source.settings().cacheTtl(), target.settings().cacheTtl()));
        return new CachingIdTranslator(
                new SchemaCarrier(source, target, register),
                key ? Part.KEY : Part.VALUE,
                SubjectStrategy.named(strategy),
                ttl);
    }

    @Override
    public List<String> weakerLevels(
            ClusterName from, ClusterName to, Map<String, String> topics, boolean key, String strategy) {
        return new CompatibilityLevels(get(from).client(ClientRole.CONSUMER), get(to).client(ClientRole.PRODUCER))
                .weakerOnTarget(topics, key ? Part.KEY : Part.VALUE, SubjectStrategy.named(strategy));
    }

    /** A client that names another registry for itself gets none of this one's credentials. */
    @Override
    public Map<String, ?> of(ClusterName clusterName, ClientRole role) {
        if (!hasRegistry(clusterName)) {
            return Map.of();
        }

        Object own =
                clusters.cluster(clusterName).settings().client(role).values().get("schema.registry.url");
        return own == null || get(clusterName).client(role).settings().isAt(own.toString())
                ? get(clusterName).serializerSettings(role)
                : Map.of();
    }

    @Override
    public void close() {
        registries.values().forEach(ClusterRegistry::close);
    }

    public ClusterRegistry get(ClusterName clusterName) {
        InvalidSettingException problem = unsupported.get(clusterName);
        if (problem != null) {
            throw new InvalidSettingException(problem.problem(), problem.fix());
        }
        ClusterRegistry registry = registries.get(clusterName);
        if (registry == null) {
            throw InvalidSettingException.of(
                    clusterName.key("schema.registry.url"),
                    null,
                    "schemas on the " + clusterName.label() + " cluster need its registry",
                    "Set it to the URL of that cluster's schema registry.");
        }
        return registry;
    }

    private RegistrySettings settings(ClusterName clusterName) {
        return get(clusterName).client(ClientRole.PRODUCER).settings();
    }
}
