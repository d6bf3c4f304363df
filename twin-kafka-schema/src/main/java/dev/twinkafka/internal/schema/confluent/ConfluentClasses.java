package dev.twinkafka.internal.schema.confluent;

import dev.twinkafka.schema.SchemaType;
import java.lang.reflect.Constructor;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.beans.BeanUtils;
import org.springframework.util.ClassUtils;

/** The Confluent classes that an application has. The library is built without them. */
public record ConfluentClasses(ClassLoader loader) {

    private static final String ROOT = "io.confluent.kafka.";

    private static final String CLIENT = ROOT + "schemaregistry.client.";

    private static final List<String> PROVIDERS =
            List.of("avro.AvroSchemaProvider", "json.JsonSchemaProvider", "protobuf.ProtobufSchemaProvider");

    private static final int CACHE_CAPACITY = 1_000;

    /** The interface of Confluent's registry client, if the application has it. */
    public Optional<Class<?>> clientType() {
        return find(CLIENT + "SchemaRegistryClient");
    }

    /** Builds Confluent's caching client, which knows every schema type whose provider is there. */
    public Object newClient(Map<String, Object> config) {
        List<String> urls = Stream.of(
                        String.valueOf(config.get("schema.registry.url")).split(","))
                .map(String::strip)
                .toList();
        List<Object> providers = PROVIDERS.stream()
                .flatMap(name -> find(ROOT + "schemaregistry." + name).stream())
                .<Object>map(BeanUtils::instantiateClass)
                .toList();
        Map<String, String> headers = new HashMap<>();
        config.forEach((key, value) -> {
            if (key.startsWith("request.header.")) {
                headers.put(key.substring("request.header.".length()), value.toString());
            }
        });
        Constructor<?> constructor = find(CLIENT + "CachedSchemaRegistryClient")
                .map(type -> ClassUtils.getConstructorIfAvailable(
                        type, List.class, int.class, List.class, Map.class, Map.class))
                .orElseThrow(
                        () -> new IllegalStateException(
                                "This version of Confluent's client is not supported: CachedSchemaRegistryClient lacks the constructor that takes schema providers."));
        return BeanUtils.instantiateClass(constructor, urls, CACHE_CAPACITY, providers, config, headers);
    }

    Optional<Class<?>> serializer(SchemaType type) {
        return find(serde(type) + "Serializer");
    }

    Optional<Class<?>> deserializer(SchemaType type) {
        return find(serde(type) + "Deserializer");
    }

    private static String serde(SchemaType type) {
        return ROOT + "serializers."
                + switch (type) {
                    case AVRO -> "KafkaAvro";
                    case JSON -> "json.KafkaJsonSchema";
                    case PROTOBUF -> "protobuf.KafkaProtobuf";
                };
    }

    private Optional<Class<?>> find(String name) {
        try {
            return Optional.of(ClassUtils.forName(name, loader));
        } catch (ClassNotFoundException | LinkageError absent) {
            return Optional.empty();
        }
    }
}
