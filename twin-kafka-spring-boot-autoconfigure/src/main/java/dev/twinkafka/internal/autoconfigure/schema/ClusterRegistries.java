package dev.twinkafka.internal.autoconfigure.schema;

import dev.twinkafka.cluster.Side;
import dev.twinkafka.internal.autoconfigure.cluster.ClusterWiring;
import dev.twinkafka.internal.cluster.settings.ClientRole;
import dev.twinkafka.internal.cluster.settings.SerializerSettings;
import dev.twinkafka.internal.config.InvalidSettingException;
import dev.twinkafka.internal.schema.IdTranslator;
import dev.twinkafka.internal.schema.Schemas;
import dev.twinkafka.internal.schema.ValueCodec;
import dev.twinkafka.internal.schema.codec.JsonValues;
import dev.twinkafka.internal.schema.rest.RegistrySettings;
import dev.twinkafka.internal.schema.rest.RestRegistryClient;
import dev.twinkafka.internal.schema.translate.CachingIdTranslator;
import dev.twinkafka.internal.schema.translate.SchemaCarrier;
import dev.twinkafka.internal.schema.translate.SubjectStrategy;
import dev.twinkafka.internal.schema.wire.Part;
import java.time.Duration;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.ApplicationContext;

/** The registries of both clusters: none, one or two. */
public final class ClusterRegistries implements Schemas, SerializerSettings, AutoCloseable {

    private static final Logger LOG = LoggerFactory.getLogger(ClusterRegistries.class);

    /** Kept for whatever needs that registry, since an application that does not must still start. */
    private final Map<Side, InvalidSettingException> unsupported = new EnumMap<>(Side.class);

    private final Map<Side, ClusterRegistry> registries = new EnumMap<>(Side.class);

    private final ClusterWiring clusters;

    private final JsonValues json;

    public ClusterRegistries(ClusterWiring clusters, ApplicationContext context, JsonValues json) {
        this.clusters = clusters;
        this.json = json;
        for (Side side : Side.values()) {
            ClusterRegistry.unsupported(clusters.cluster(side), context)
                    .ifPresentOrElse(
                            problem -> {
                                unsupported.put(side, problem);
                                LOG.warn(
                                        "{} twin-kafka's schema features are off on the {} cluster",
                                        problem.problem(),
                                        side.label());
                            },
                            () -> ClusterRegistry.read(clusters.cluster(side), context, json)
                                    .ifPresent(registry -> registries.put(side, registry)));
        }
    }

    @Override
    public byte[] json(Object value) {
        return json.json(value);
    }

    @Override
    public boolean hasRegistry(Side side) {
        return registries.containsKey(side);
    }

    @Override
    public boolean registriesDiffer() {
        return registries.size() == 2 && !settings(Side.PRIMARY).isSameRegistryAs(settings(Side.SECONDARY));
    }

    @Override
    public ValueCodec codec(Side side) {
        return get(side).codec();
    }

    @Override
    public IdTranslator translator(Side from, boolean key, String strategy, boolean register) {
        RestRegistryClient source = get(from).client(ClientRole.CONSUMER);
        RestRegistryClient target = get(from.other()).client(ClientRole.PRODUCER);
        Duration ttl = Collections.min(
                List.of(source.settings().cacheTtl(), target.settings().cacheTtl()));
        return new CachingIdTranslator(
                new SchemaCarrier(source, target, register),
                key ? Part.KEY : Part.VALUE,
                SubjectStrategy.named(strategy),
                ttl);
    }

    /** A client that names another registry for itself gets none of this one's credentials. */
    @Override
    public Map<String, ?> of(Side side, ClientRole role) {
        if (!hasRegistry(side)) {
            return Map.of();
        }

        Object own = clusters.cluster(side).settings().client(role).values().get("schema.registry.url");
        return own == null || get(side).client(role).settings().isAt(own.toString())
                ? get(side).serializerSettings(role)
                : Map.of();
    }

    @Override
    public void close() {
        registries.values().forEach(ClusterRegistry::close);
    }

    public ClusterRegistry get(Side side) {
        InvalidSettingException problem = unsupported.get(side);
        if (problem != null) {
            throw new InvalidSettingException(problem.problem(), problem.fix());
        }
        ClusterRegistry registry = registries.get(side);
        if (registry == null) {
            throw InvalidSettingException.of(
                    side.key("schema.registry.url"),
                    null,
                    "schemas on the " + side.label() + " cluster need its registry",
                    "Set it to the URL of that cluster's schema registry.");
        }
        return registry;
    }

    private RegistrySettings settings(Side side) {
        return get(side).client(ClientRole.PRODUCER).settings();
    }
}
