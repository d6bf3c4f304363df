package dev.twinkafka.internal.cluster.settings;

import java.time.Duration;

/**
 * How a cluster's health is judged.
 *
 * @param timeout how long a probe waits
 * @param startupGrace how long a cluster that has never answered counts as unknown
 * @param required false if an outage must not take the application down
 */
public record HealthSettings(Duration timeout, Duration startupGrace, boolean required) {}
