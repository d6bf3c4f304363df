package dev.twinkafka.internal.autoconfigure.cluster;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.turbo.TurboFilter;
import ch.qos.logback.core.spi.FilterReply;
import dev.twinkafka.internal.cluster.client.ClientLogs;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.slf4j.Marker;

/** Has Logback drop the noise of the Kafka clients that twin-kafka owns. A logger that is set to DEBUG keeps every line. */
public final class ClientLogFilter extends TurboFilter implements AutoCloseable {

    private final List<ClientLogs> clusters;

    private ClientLogFilter(List<ClientLogs> clusters) {
        this.clusters = clusters;
    }

    public static ClientLogFilter install(List<ClientLogs> clusters) {
        ClientLogFilter filter = new ClientLogFilter(clusters);
        if (LoggerFactory.getILoggerFactory() instanceof LoggerContext logback) {
            filter.start();
            logback.addTurboFilter(filter);
        }
        return filter;
    }

    @Override
    public FilterReply decide(
            @Nullable Marker marker,
            Logger logger,
            Level level,
            @Nullable String format,
            Object @Nullable [] arguments,
            @Nullable Throwable error) {
        // Kafka traces for each record and each partition, so that is looked at first.
        if (!level.isGreaterOrEqual(Level.INFO)
                || format == null
                || !logger.getName().startsWith("org.apache.kafka.")) {
            return FilterReply.NEUTRAL;
        }
        Level threshold = logger.getEffectiveLevel();
        if (!threshold.isGreaterOrEqual(Level.INFO) || !level.isGreaterOrEqual(threshold)) {
            return FilterReply.NEUTRAL;
        }
        return clusters.stream().anyMatch(logs -> logs.isNoise(format, level.isGreaterOrEqual(Level.WARN)))
                ? FilterReply.DENY
                : FilterReply.NEUTRAL;
    }

    @Override
    public void close() {
        if (LoggerFactory.getILoggerFactory() instanceof LoggerContext logback) {
            logback.getTurboFilterList().remove(this);
        }
    }
}
