package dev.twinkafka.internal.schema.wire;

import dev.twinkafka.internal.schema.Schemas;

/** The half of a record that a schema describes. */
public enum Part {
    KEY("key", Schemas.KEY_ID_HEADER),
    VALUE("value", Schemas.VALUE_ID_HEADER);

    private final String label;

    private final String header;

    Part(String label, String header) {
        this.label = label;
        this.header = header;
    }

    /** The header that may hold this part's schema id. */
    public String header() {
        return header;
    }

    /** The subject of this part under the topic name strategy. */
    public String subjectOf(String topic) {
        return topic + "-" + label;
    }

    @Override
    public String toString() {
        return label;
    }
}
