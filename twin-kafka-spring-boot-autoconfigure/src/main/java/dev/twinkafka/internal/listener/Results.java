package dev.twinkafka.internal.listener;

import dev.twinkafka.internal.route.RecordFault;
import dev.twinkafka.internal.route.RecordHandler;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.function.Predicate;
import java.util.stream.BaseStream;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.ResolvableType;
import org.springframework.kafka.support.KafkaHeaders;
import org.springframework.messaging.Message;
import org.springframework.messaging.MessageHeaders;

/** Turns what a handler returned into the records to write. */
final class Results {

    /** What a predicate's {@code true} stands for. */
    static final Object UNCHANGED = new Object();

    private final Conversions conversions;

    private final boolean returnsNothing;

    private final boolean choosesTopic;

    /** @throws IllegalArgumentException for a type whose value a bridge cannot wait for */
    Results(ResolvableType declared, Conversions conversions) {
        this.conversions = conversions;
        ResolvableType type = unwrap(declared, CompletionStage.class);
        Class<?> raw = type.toClass();
        if (Future.class.isAssignableFrom(raw)
                || BaseStream.class.isAssignableFrom(raw)
                || ReactiveAdapterRegistry.getSharedInstance().getAdapter(raw) != null) {
            throw new IllegalArgumentException(
                    "it returns a " + raw.getSimpleName() + ", and a bridge can only wait for a CompletionStage");
        }
        this.returnsNothing = raw == void.class || raw == Void.class;
        Class<?> element =
                unwrap(unwrap(type, Optional.class), Collection.class).toClass();
        this.choosesTopic = element == Object.class
                || ProducerRecord.class.isAssignableFrom(element)
                || Message.class.isAssignableFrom(element);
    }

    private static ResolvableType unwrap(ResolvableType type, Class<?> wrapper) {
        return wrapper.isAssignableFrom(type.toClass()) ? type.as(wrapper).getGeneric(0) : type;
    }

    boolean choosesTopic() {
        return choosesTopic;
    }

    CompletableFuture<List<RecordHandler.Draft>> of(@Nullable Object result, Parts given, RecordHandler.Input input) {
        if (!(result instanceof CompletionStage<?> stage)) {
            return CompletableFuture.completedFuture(drafts(result, given, input));
        }
        return stage.thenApply(value -> drafts(value, given, input)).toCompletableFuture();
    }

    private List<RecordHandler.Draft> drafts(@Nullable Object result, Parts given, RecordHandler.Input input) {
        if (returnsNothing || result == UNCHANGED) {
            return List.of(input.unchanged());
        }
        if (result == null) {
            // A handler that hands back the null it was given has not filtered the tombstone.
            return input.record().value() == null ? List.of(input.unchanged()) : List.of();
        }
        if (result instanceof Optional<?> optional) {
            return optional.map(value -> drafts(value, given, input)).orElse(List.of());
        }
        if (result instanceof Collection<?> all) {
            return all.stream()
                    .filter(Objects::nonNull)
                    .map(each -> TypeHeaders.follow(draft(each, input), each, given, input))
                    .toList();
        }
        return List.of(TypeHeaders.follow(draft(result, input), result, given, input));
    }

    private RecordHandler.Draft draft(Object result, RecordHandler.Input input) {
        if (result instanceof ProducerRecord<?, ?> record) {
            return new RecordHandler.Draft(
                    conversions.value(record.value(), input.encodes()),
                    record.topic(),
                    record.partition(),
                    key(record.key()),
                    record.timestamp(),
                    changed(record.headers().toArray(), input),
                    Set.of());
        }
        if (result instanceof ConsumerRecord<?, ?> record) {
            return new RecordHandler.Draft(
                    conversions.value(record.value(), input.encodes()),
                    null,
                    null,
                    key(record.key()),
                    null,
                    changed(record.headers().toArray(), input),
                    removed(input, name -> record.headers().lastHeader(name) == null));
        }
        if (result instanceof Message<?> message) {
            return draft(message, input);
        }
        return RecordHandler.Draft.of(conversions.value(result, input.encodes()));
    }

    private RecordHandler.Draft draft(Message<?> message, RecordHandler.Input input) {
        MessageHeaders all = message.getHeaders();
        List<Header> headers = new ArrayList<>();
        new TreeMap<>(all).forEach((name, value) -> {
            byte[] bytes = value != null && MessageParts.isRecordHeader(name) ? conversions.bytes(value) : null;
            // A message holds only the last header of a name; if that is unchanged, so are its repeats.
            if (bytes != null
                    && !(MessageParts.header(input.record(), name) instanceof byte[] before
                            && Arrays.equals(bytes, before))) {
                headers.add(new RecordHeader(name, bytes));
            }
        });
        Integer partition = all.get(KafkaHeaders.PARTITION, Integer.class);
        Long timestamp = all.get(KafkaHeaders.TIMESTAMP, Long.class);
        if ((partition != null && partition < 0) || (timestamp != null && timestamp < 0)) {
            throw RecordFault.permanent("The handler chose a negative partition or timestamp");
        }
        return new RecordHandler.Draft(
                conversions.value(message.getPayload(), input.encodes()),
                all.get(KafkaHeaders.TOPIC, String.class),
                partition,
                key(all.get(KafkaHeaders.KEY)),
                timestamp,
                headers,
                !all.containsKey(KafkaHeaders.RECEIVED_TOPIC)
                        ? Set.of()
                        // It was built from the message that came in, so what that had and this lacks was removed.
                        : removed(
                                input,
                                name -> !all.containsKey(name)
                                        && MessageParts.isRecordHeader(name)
                                        && MessageParts.header(input.record(), name) != null));
    }

    private byte @Nullable [] key(@Nullable Object key) {
        return key == null ? null : conversions.bytes(key);
    }

    private static Set<String> removed(RecordHandler.Input input, Predicate<String> gone) {
        return Arrays.stream(input.record().headers().toArray())
                .map(Header::key)
                .filter(gone)
                .collect(Collectors.toSet());
    }

    private static List<Header> changed(Header[] headers, RecordHandler.Input input) {
        return Arrays.equals(headers, input.record().headers().toArray()) ? List.of() : List.of(headers);
    }
}
