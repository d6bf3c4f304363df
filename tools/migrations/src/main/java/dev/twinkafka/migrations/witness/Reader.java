package dev.twinkafka.migrations.witness;

/**
 * A consumer group that must process every record of its topic.
 *
 * @param ordered whether its listener finishes records in their order
 */
public record Reader(String service, String group, String topic, boolean ordered, Output output) {

    /** What it writes for each record, with its group as the key. */
    public enum Output {
        NONE,
        /** The id, to {@link Topics#RESULTS}. */
        AT_LEAST_ONCE,
        /** The same, in the transaction of its commit. */
        EXACTLY_ONCE
    }
}
