package dev.twinkafka.bridge;

import dev.twinkafka.Internal;
import dev.twinkafka.cluster.Clusters;
import dev.twinkafka.schema.Schemas;
import io.micrometer.core.instrument.MeterRegistry;
import org.jspecify.annotations.Nullable;

/**
 * What every route uses of the application.
 *
 * @param instanceId this process's stable name, for static group membership
 */
@Internal
public record BridgeServices(
        Clusters clusters,
        Schemas schemas,
        MeterRegistry meters,
        BridgeTracing tracing,
        @Nullable String instanceId) {}
