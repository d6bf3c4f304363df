package dev.twinkafka.benchmark;

import java.util.Locale;

enum Metric {
    RATE("Records/s", "%,.0f"),
    CPU("CPU s per million", "%,.1f"),
    MEMORY("Peak RSS, MiB", "%,.0f"),
    START("First record, s", "%.1f"),
    P50("p50, ms", "%.1f"),
    P99("p99, ms", "%.1f"),
    IDLE_CPU("% of one core", "%.1f");

    final String label;

    private final String format;

    Metric(String label, String format) {
        this.label = label;
        this.format = format;
    }

    String format(double value) {
        return String.format(Locale.ROOT, format, value);
    }
}
