package dev.twinkafka.internal.operations.verify;

import java.util.List;

/**
 * How a source topic and its copy compare.
 *
 * @param records those on the source that the route should have copied
 * @param examples the first few places that are missing or differ
 */
public record Comparison(
        String topic,
        String targetTopic,
        long records,
        long missing,
        long repeated,
        long differing,
        List<String> examples) {

    public boolean intact() {
        return missing == 0 && differing == 0;
    }
}
