package dev.twinkafka.autoconfigure;

import org.springframework.boot.autoconfigure.AutoConfiguration;

/** Turns every declared bridge into a running route. */
@AutoConfiguration
public final class BridgesAutoConfiguration {}
