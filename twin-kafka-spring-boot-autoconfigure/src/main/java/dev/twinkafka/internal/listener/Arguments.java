package dev.twinkafka.internal.listener;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.route.RecordFault;
import dev.twinkafka.internal.route.RecordHandler;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.jspecify.annotations.Nullable;
import org.springframework.core.DefaultParameterNameDiscoverer;
import org.springframework.core.MethodParameter;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.SynthesizingMethodParameter;
import org.springframework.core.convert.ConversionException;
import org.springframework.core.convert.ConversionService;
import org.springframework.core.convert.support.DefaultConversionService;
import org.springframework.kafka.support.KafkaNull;
import org.springframework.messaging.Message;
import org.springframework.messaging.MessageHeaders;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.messaging.handler.annotation.Headers;
import org.springframework.messaging.handler.annotation.Payload;
import org.springframework.messaging.handler.annotation.ValueConstants;
import org.springframework.messaging.support.MessageBuilder;

/** Turns a record into a handler's arguments. All inspection of the method happens once, here. */
final class Arguments {

    private interface Resolver {

        @Nullable
        Object resolve(RecordHandler.Input input);
    }

    private final Conversions conversions;

    private final List<Resolver> resolvers = new ArrayList<>();

    /** The positions of the parameters that hold the record's value. */
    private final List<Integer> valueHolders = new ArrayList<>();

    private boolean hasPayload;

    private boolean takesTombstones;

    private boolean needsSchema;

    private Arguments(Conversions conversions) {
        this.conversions = conversions;
    }

    /** @throws IllegalArgumentException for a parameter that no record can fill */
    static Arguments of(Method method, Class<?> beanType, Conversions conversions) {
        Arguments arguments = new Arguments(conversions);
        for (int i = 0; i < method.getParameterCount(); i++) {
            MethodParameter parameter = new SynthesizingMethodParameter(method, i).withContainingClass(beanType);
            parameter.initParameterNameDiscovery(new DefaultParameterNameDiscoverer());
            arguments.resolvers.add(arguments.resolverFor(parameter));
        }
        return arguments;
    }

    /** For a function, which has one parameter and no annotations. */
    static Arguments of(ResolvableType type, Conversions conversions) {
        Arguments arguments = new Arguments(conversions);
        arguments.resolvers.add(arguments.resolverFor(type, false));
        return arguments;
    }

    boolean takesTombstones() {
        return takesTombstones;
    }

    boolean needsSchema() {
        return needsSchema;
    }

    @Nullable
    Object[] from(RecordHandler.Input input) {
        @Nullable Object[] values = new Object[resolvers.size()];
        for (int i = 0; i < values.length; i++) {
            values[i] = resolvers.get(i).resolve(input);
        }
        return values;
    }

    /** Where several arguments hold a part, the one that says most about its type. */
    Parts partsIn(@Nullable Object[] values) {
        Object key = null;
        Object value = null;
        for (int position : valueHolders) {
            Parts parts = Parts.of(values[position]);
            key = key == null ? parts.key() : key;
            value = value == null || value instanceof byte[] || value instanceof String ? parts.value() : value;
        }
        return new Parts(key, value);
    }

    private Resolver resolverFor(MethodParameter parameter) {
        Header header = parameter.getParameterAnnotation(Header.class);
        if (header != null) {
            return header(parameter, header);
        }
        Class<?> type = parameter.getParameterType();
        if (parameter.hasParameterAnnotation(Headers.class) || type == MessageHeaders.class) {
            if (!type.isAssignableFrom(MessageHeaders.class)) {
                throw new IllegalArgumentException(
                        "its @Headers parameter is a " + type.getSimpleName() + ", not a Map");
            }
            return input -> new MessageHeaders(MessageParts.headersOf(input.record()));
        }
        if (type == org.apache.kafka.common.header.Headers.class) {
            return input -> new RecordHeaders(input.record().headers().toArray());
        }
        Payload payload = parameter.getParameterAnnotation(Payload.class);
        return resolverFor(
                ResolvableType.forMethodParameter(parameter),
                parameter.isOptional() || (payload != null && !payload.required()));
    }

    private Resolver resolverFor(ResolvableType type, boolean nullable) {
        Class<?> raw = type.toClass();
        if (raw == ConsumerRecord.class) {
            return consumerRecord(type);
        }
        if (raw == Message.class) {
            Resolver payload = payload(bytesUnlessGiven(type.getGeneric(0)));
            return input -> MessageBuilder.createMessage(
                    requireNonNullElse(payload.resolve(input), KafkaNull.INSTANCE),
                    new MessageHeaders(MessageParts.headersOf(input.record())));
        }
        if (raw.getName().startsWith("org.apache.kafka.") || raw.getName().startsWith("org.springframework.kafka.")) {
            throw new IllegalArgumentException("a bridge has no " + raw.getSimpleName() + " to give it");
        }
        if (Collection.class.isAssignableFrom(raw)
                && List.of(ConsumerRecord.class, Message.class)
                        .contains(type.asCollection().getGeneric(0).toClass())) {
            throw new IllegalArgumentException("it takes a batch, and a bridge calls it for one record at a time");
        }
        if (hasPayload) {
            throw new IllegalArgumentException("two of its parameters would take the record's value");
        }
        hasPayload = true;
        takesTombstones |= nullable || raw == Optional.class;
        Resolver payload = payload(raw == Optional.class ? type.getGeneric(0) : type);
        return raw == Optional.class ? input -> Optional.ofNullable(payload.resolve(input)) : payload;
    }

    private Resolver consumerRecord(ResolvableType type) {
        takesTombstones = true;
        Function<byte[], @Nullable Object> keys = conversions.reader(bytesUnlessGiven(type.getGeneric(0)));
        Resolver payload = payload(bytesUnlessGiven(type.getGeneric(1)));
        return input -> {
            ConsumerRecord<byte[], byte[]> record = input.record();
            return new ConsumerRecord<>(
                    record.topic(),
                    record.partition(),
                    record.offset(),
                    record.timestamp(),
                    record.timestampType(),
                    record.serializedKeySize(),
                    record.serializedValueSize(),
                    record.key() == null ? null : keys.apply(record.key()),
                    payload.resolve(input),
                    new RecordHeaders(record.headers().toArray()),
                    record.leaderEpoch());
        };
    }

    private Resolver payload(ResolvableType type) {
        valueHolders.add(resolvers.size());
        Class<?> raw = type.toClass();
        if (Conversions.isAvro(raw)) {
            needsSchema = true;
            return input -> input.decoded() == null ? null : input.decoded().asAvro(raw);
        }
        Function<byte[], @Nullable Object> reader = conversions.reader(type);
        return input -> {
            byte[] bytes = input.payload();
            return bytes == null ? null : reader.apply(bytes);
        };
    }

    private static ResolvableType bytesUnlessGiven(ResolvableType type) {
        return type.toClass() == Object.class ? ResolvableType.forClass(byte[].class) : type;
    }

    private Resolver header(MethodParameter parameter, Header annotation) {
        String name = annotation.name().isEmpty() ? parameter.getParameterName() : annotation.name();
        if (name == null) {
            throw new IllegalArgumentException("one of its @Header parameters names no header");
        }
        boolean optional = parameter.getParameterType() == Optional.class;
        Class<?> type = parameter.nestedIfOptional().getNestedParameterType();
        ConversionService types = DefaultConversionService.getSharedInstance();
        if (!types.canConvert(String.class, type) && type != TimestampType.class) {
            throw new IllegalArgumentException("the header " + name + " cannot be read as " + type.getSimpleName());
        }
        String fallback =
                ValueConstants.DEFAULT_NONE.equals(annotation.defaultValue()) ? null : annotation.defaultValue();
        boolean required = type.isPrimitive() || (annotation.required() && !parameter.isOptional());
        return input -> {
            Object value = MessageParts.header(input.record(), name);
            value = value != null ? value : fallback;
            if (value == null && required) {
                throw RecordFault.permanent("The record has no header " + name + ", which the handler requires");
            }
            try {
                Object converted = value instanceof byte[] bytes && (type == byte[].class || type == Object.class)
                        ? bytes.clone()
                        : types.convert(
                                value instanceof byte[] bytes
                                        ? Conversions.text(bytes)
                                        : value instanceof String text && type == byte[].class
                                                ? text.getBytes(UTF_8)
                                                : value,
                                type);
                return optional ? Optional.ofNullable(converted) : converted;
            } catch (ConversionException e) {
                throw RecordFault.permanent("The header " + name + " cannot be read as " + type.getSimpleName());
            }
        };
    }
}
