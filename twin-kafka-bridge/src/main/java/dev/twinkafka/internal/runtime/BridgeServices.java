package dev.twinkafka.internal.runtime;

import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.internal.schema.Schemas;
import dev.twinkafka.internal.tracing.BridgeTracing;
import io.micrometer.core.instrument.MeterRegistry;
import org.jspecify.annotations.Nullable;

/**
 * What every route uses of the application.
 *
 * @param instanceId this process's stable name, for static group membership
 */
public record BridgeServices(
        Clusters clusters,
        Schemas schemas,
        MeterRegistry meters,
        BridgeTracing tracing,
        @Nullable String instanceId) {}
