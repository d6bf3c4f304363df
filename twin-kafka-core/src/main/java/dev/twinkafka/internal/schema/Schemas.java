package dev.twinkafka.internal.schema;

import dev.twinkafka.internal.cluster.settings.ClusterName;
import java.util.List;
import java.util.Map;

/** What routes and publishers need of the clusters' registries. */
public interface Schemas {

    /** The header that holds a value's schema id where the value itself has no frame. */
    String VALUE_ID_HEADER = "__value_schema_id";

    /** The same for a key. */
    String KEY_ID_HEADER = "__key_schema_id";

    /**
     * Plain UTF-8 JSON for a {@link DecodedValue}, an Avro record or anything that the application's
     * mapper can write. A {@code byte[]} is returned as it is. It needs no registry.
     */
    byte[] json(Object value);

    boolean hasRegistry(ClusterName clusterName);

    /** Throws unless the cluster's registry, if it has one, answers and takes the application's credentials. */
    void probe(ClusterName clusterName);

    /** Whether both clusters have a registry, and not the same one. */
    boolean registriesDiffer(ClusterName one, ClusterName other);

    /** @throws dev.twinkafka.internal.config.InvalidSettingException if that cluster has no registry */
    ValueCodec codec(ClusterName clusterName);

    /**
     * @param key true for keys, false for values
     * @param strategy how the target's subjects are named: {@code topic}, {@code record} or {@code topic-record}
     * @param register false to only look schemas up, and wait for those that are missing
     * @throws dev.twinkafka.internal.config.InvalidSettingException if either cluster has no registry
     */
    IdTranslator translator(ClusterName from, ClusterName to, boolean key, String strategy, boolean register);

    /**
     * Names the subjects of translated topics whose compatibility level is weaker in the target's registry.
     *
     * @param topics each source topic's target
     * @throws dev.twinkafka.schema.RegistryUnavailableException if either registry does not tell
     */
    List<String> weakerLevels(
            ClusterName from, ClusterName to, Map<String, String> topics, boolean key, String strategy);
}
