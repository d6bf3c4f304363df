package dev.twinkafka.internal.listener;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.twinkafka.internal.route.RecordHandler;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;
import org.springframework.kafka.support.JsonKafkaHeaderMapper;
import org.springframework.kafka.support.mapping.DefaultJacksonJavaTypeMapper;
import org.springframework.kafka.support.serializer.ToStringSerializer;
import org.springframework.messaging.Message;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * Makes the headers in which Spring's serializers name a record's types true of one result. It adds none to a record
 * that had none, and leaves those that the handler has set or removed.
 */
final class TypeHeaders {

    /** The JSON serializer's three headers for a key or a value, and that of {@link ToStringSerializer}. */
    private record Names(String type, String content, String key, String textType) {}

    private static final Names VALUE = new Names(
            DefaultJacksonJavaTypeMapper.DEFAULT_CLASSID_FIELD_NAME,
            DefaultJacksonJavaTypeMapper.DEFAULT_CONTENT_CLASSID_FIELD_NAME,
            DefaultJacksonJavaTypeMapper.DEFAULT_KEY_CLASSID_FIELD_NAME,
            ToStringSerializer.VALUE_TYPE);

    private static final Names KEY = new Names(
            DefaultJacksonJavaTypeMapper.KEY_DEFAULT_CLASSID_FIELD_NAME,
            DefaultJacksonJavaTypeMapper.KEY_DEFAULT_CONTENT_CLASSID_FIELD_NAME,
            DefaultJacksonJavaTypeMapper.KEY_DEFAULT_KEY_CLASSID_FIELD_NAME,
            ToStringSerializer.KEY_TYPE);

    private static final Set<String> PRESENT_IF_TYPED =
            Set.of(VALUE.type(), VALUE.textType(), KEY.type(), KEY.textType(), JsonKafkaHeaderMapper.JSON_TYPES);

    /**
     * What became of a key or a value.
     *
     * @param given as the handler got it; null if it did not
     * @param after null for a tombstone, and where a schema will encode it
     */
    private record Change(
            byte @Nullable [] before,
            @Nullable Object given,
            @Nullable Object result,
            byte @Nullable [] after) {}

    private final ConsumerRecord<byte[], byte[]> source;

    private final List<Header> headers;

    private final Set<String> removed;

    private TypeHeaders(ConsumerRecord<byte[], byte[]> source, RecordHandler.Draft draft) {
        this.source = source;
        this.headers = new ArrayList<>(draft.headers());
        this.removed = new HashSet<>(draft.removedHeaders());
    }

    static RecordHandler.Draft follow(
            RecordHandler.Draft draft, Object result, Parts given, RecordHandler.Input input) {
        if (!hasAny(input.record())) {
            return draft;
        }
        TypeHeaders types = new TypeHeaders(input.record(), draft);
        Parts parts = Parts.of(result);
        byte[] value = !input.encodes() && draft.value() instanceof byte[] bytes ? bytes : null;
        types.follow(VALUE, new Change(input.payload(), given.value(), parts.value(), value));
        if (draft.key() != null) {
            types.follow(KEY, new Change(input.record().key(), given.key(), parts.key(), draft.key()));
        }
        if (result instanceof Message<?> message) {
            types.followHeadersOf(message);
        }
        return new RecordHandler.Draft(
                draft.value(),
                draft.topic(),
                draft.partition(),
                draft.key(),
                draft.timestamp(),
                types.headers,
                types.removed);
    }

    private static boolean hasAny(ConsumerRecord<byte[], byte[]> record) {
        for (Header header : record.headers()) {
            if (PRESENT_IF_TYPED.contains(header.key())) {
                return true;
            }
        }
        return false;
    }

    private void follow(Names names, Change change) {
        if (!carriesOver(names.type()) && !carriesOver(names.textType())) {
            return;
        }
        JsonType given = JsonType.of(change.given());
        JsonType result = change.after() == null ? null : JsonType.of(change.result());
        boolean untypedResult = result == null || result.isGeneric();
        if (untypedResult && Arrays.equals(change.before(), change.after())) {
            return;
        }
        boolean untypedEdit = untypedResult
                && change.after() != null
                && change.given() != null
                && (given == null || given.isGeneric());
        // An edit keeps the producer's name for the type, which may be a mapped token or a class that only readers
        // have.
        boolean sameType = untypedResult
                ? untypedEdit && opensAlike(change.before(), change.after())
                : result != null && result.equals(given);
        if (carriesOver(names.textType()) && !sameType && !(untypedEdit && result == null)) {
            set(names.textType(), null);
        }
        if (carriesOver(names.type()) && !sameType) {
            setClass(names.type(), result == null ? null : result.type());
            setClass(names.content(), result == null ? null : result.content());
            setClass(names.key(), result == null ? null : result.key());
        }
    }

    /** Whether both are JSON objects, both arrays or both strings. */
    private static boolean opensAlike(byte @Nullable [] one, byte @Nullable [] other) {
        return opening(one) == opening(other) && "{[\"".indexOf(opening(one)) >= 0;
    }

    private static int opening(byte @Nullable [] json) {
        for (int i = 0; json != null && i < json.length; i++) {
            if (!Character.isWhitespace(json[i])) {
                return json[i];
            }
        }
        return 0;
    }

    /** Spring's header mapper lists the class of each header that it wrote. */
    private void followHeadersOf(Message<?> message) {
        String list = JsonKafkaHeaderMapper.JSON_TYPES;
        ObjectNode types = headers.isEmpty() || !carriesOver(list)
                ? null
                : object(source.headers().lastHeader(list).value());
        if (types == null) {
            return;
        }
        for (Header header : headers) {
            Object value = message.getHeaders().get(header.key());
            if (types.has(header.key()) && value != null && !(value instanceof byte[])) {
                JsonType type = JsonType.of(value);
                types.put(header.key(), (type == null ? String.class : type.type()).getName());
            }
        }
        set(list, JsonMapper.shared().writeValueAsBytes(types));
    }

    private static @Nullable ObjectNode object(byte @Nullable [] json) {
        try {
            return json != null && JsonMapper.shared().readTree(json) instanceof ObjectNode object ? object : null;
        } catch (JacksonException notJson) {
            return null;
        }
    }

    /** Whether the copy would have the source's value for this header. */
    private boolean carriesOver(String name) {
        Header original = source.headers().lastHeader(name);
        Header last = original;
        for (Header header : headers) {
            last = header.key().equals(name) ? header : last;
        }
        return original != null
                && last != null
                && !removed.contains(name)
                && Arrays.equals(original.value(), last.value());
    }

    private void setClass(String name, @Nullable Class<?> type) {
        set(name, type == null ? null : type.getName().getBytes(UTF_8));
    }

    private void set(String name, byte @Nullable [] value) {
        headers.removeIf(header -> header.key().equals(name));
        if (value == null) {
            removed.add(name);
        } else {
            headers.add(new RecordHeader(name, value));
        }
    }
}
