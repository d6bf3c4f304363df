package dev.twinkafka.internal.environment;

import dev.twinkafka.internal.cluster.settings.ClientRole;
import dev.twinkafka.internal.cluster.settings.ClusterName;
import java.util.Map;

/**
 * A bean of this type hands extra settings to the producer and consumer factories that twin-kafka declares, for their
 * serializers. What the user set for that client wins.
 */
@FunctionalInterface
public interface SerializerSettings {

    Map<String, ?> of(ClusterName clusterName, ClientRole role);
}
