package dev.twinkafka.internal.route;

import dev.twinkafka.internal.support.Lazy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** One record as rules see it. Its body is fetched only if a rule asks, and each field is searched for once. */
public final class RuleInput {

    private final ConsumerRecord<byte[], byte[]> record;

    private final Supplier<byte @Nullable []> body;

    private final Map<List<Object>, Optional<String>> texts = new HashMap<>();

    private final JsonLimits limits;

    public RuleInput(ConsumerRecord<byte[], byte[]> record, Supplier<byte @Nullable []> body, JsonLimits limits) {
        this.limits = limits;
        this.record = record;
        this.body = new Lazy<>(body);
    }

    ConsumerRecord<byte[], byte[]> record() {
        return record;
    }

    @Nullable
    String bodyText() {
        return texts.computeIfAbsent(List.of(), whole -> Optional.ofNullable(Text.of(body.get())))
                .orElse(null);
    }

    /** The string at a path of one or more field names and array indexes; null for anything else. */
    @Nullable
    String textAt(List<Object> path) {
        byte[] json = body.get();
        return json == null
                ? null
                : texts.computeIfAbsent(path, steps -> Optional.ofNullable(JsonField.text(json, steps, limits)))
                        .orElse(null);
    }
}
