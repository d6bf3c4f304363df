package dev.twinkafka.internal.path.transform;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.route.Destination;
import dev.twinkafka.internal.route.RecordHandler;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.schema.DecodedValue;
import dev.twinkafka.internal.schema.IdTranslator;
import dev.twinkafka.internal.schema.RegistryLag;
import dev.twinkafka.internal.schema.Schemas;
import dev.twinkafka.internal.schema.ValueCodec;
import dev.twinkafka.schema.RegistryUnavailableException;
import dev.twinkafka.schema.SchemaException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;

/** The parts of a record's path that involve a schema registry. On a route with none they pass bytes through. */
final class SchemaSteps {

    private final @Nullable ValueCodec decoder;

    private final @Nullable ValueCodec encoder;

    private final @Nullable IdTranslator keys;

    private final @Nullable IdTranslator values;

    private final SchemaIdWarning untranslated;

    SchemaSteps(Route route, Schemas schemas) {
        Route.SchemaHandling handling = route.schema();
        boolean encodes = route.rules().actions().stream()
                .anyMatch(action -> action instanceof Destination to && to.subject() != null);

        this.decoder = handling.decode() ? schemas.codec(route.from()) : null;
        this.encoder = encodes ? schemas.codec(route.to()) : null;
        this.keys = handling.translateKey()
                ? schemas.translator(route.from(), route.to(), true, handling.subjectStrategy(), handling.register())
                : null;
        this.values = handling.translateValue()
                ? schemas.translator(route.from(), route.to(), false, handling.subjectStrategy(), handling.register())
                : null;
        this.untranslated = new SchemaIdWarning(route, schemas.registriesDiffer(route.from(), route.to()));
    }

    SchemaIdWarning untranslated() {
        return untranslated;
    }

    Payload payloadOf(ConsumerRecord<byte[], byte[]> record) {
        return new Payload(record);
    }

    byte @Nullable [] key(
            ConsumerRecord<byte[], byte[]> record, String targetTopic, List<Header> headers, byte @Nullable [] key) {
        if (key != record.key() && !Arrays.equals(key, record.key())) {
            headers.removeIf(header -> header.key().equals(Schemas.KEY_ID_HEADER));
            return key;
        }
        IdTranslator translator = keys;
        if (translator == null && key != null) {
            untranslated.key(record.topic(), targetTopic, ByteBuffer.wrap(key), record.headers());
        }
        return translator == null || key == null
                ? key
                : withHeaders(record, headers, all -> translator.translate(record.topic(), targetTopic, all, key));
    }

    byte @Nullable [] value(
            ConsumerRecord<byte[], byte[]> record,
            String targetTopic,
            Destination destination,
            List<Header> headers,
            @Nullable Object value) {
        if (value == null) {
            return null;
        }
        String subject = destination.subject();
        if (subject != null) {
            return withHeaders(
                    record,
                    headers,
                    all -> requireNonNull(encoder).encode(targetTopic, all, subject, destination.version(), value));
        }
        byte[] bytes = (byte[]) value;
        IdTranslator translator = values;
        if (translator != null) {
            return withHeaders(record, headers, all -> translator.translate(record.topic(), targetTopic, all, bytes));
        }
        if (decoder != null) {
            headers.removeIf(header -> header.key().equals(Schemas.VALUE_ID_HEADER));
        } else {
            untranslated.value(record.topic(), targetTopic, ByteBuffer.wrap(bytes), record.headers());
        }
        return bytes;
    }

    private static byte[] withHeaders(
            ConsumerRecord<?, ?> record, List<Header> headers, Function<Headers, byte[]> step) {
        Headers editable = new RecordHeaders(headers);
        byte[] result = blamingOnlyKnownFaults(record, () -> step.apply(editable));
        headers.clear();
        editable.forEach(headers::add);
        return result;
    }

    /** Anything else would be taken for a handler's failure, and end as a dead letter. Its message may quote the record. */
    private static <T> T blamingOnlyKnownFaults(ConsumerRecord<?, ?> record, Supplier<T> step) {
        try {
            return RegistryLag.allowFor(record.timestamp(), step);
        } catch (SchemaException | RegistryUnavailableException known) {
            throw known;
        } catch (RuntimeException | LinkageError | StackOverflowError ex) {
            StackTraceElement[] trace = ex.getStackTrace();
            throw new RegistryUnavailableException(
                    "A schema step failed with " + ex.getClass().getName()
                            + (trace.length == 0 ? "" : " at " + trace[0]) + ".",
                    null);
        }
    }

    /** A record's value, decoded at most once and only when something needs it. */
    final class Payload {

        private final ConsumerRecord<byte[], byte[]> record;

        private @Nullable DecodedValue decoded;

        private Payload(ConsumerRecord<byte[], byte[]> record) {
            this.record = record;
        }

        RecordHandler.Input input(@Nullable Destination destination) {
            ValueCodec codec = decoder;
            if (codec != null && decoded == null && record.value() != null) {
                decoded = blamingOnlyKnownFaults(
                        record, () -> codec.decode(record.topic(), record.headers(), record.value()));
            }
            return new RecordHandler.Input(record, decoded, destination != null && destination.subject() != null);
        }

        byte @Nullable [] bytes() {
            return input(null).payload();
        }
    }
}
