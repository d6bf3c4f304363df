package dev.twinkafka.internal.schema.codec;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.avro.Schema;
import org.apache.avro.specific.SpecificData;
import org.springframework.util.ClassUtils;

/**
 * Avro's model of one generated class. Avro refuses to load classes that a schema names unless a
 * system property trusts them. These names come from the application's own class, never from a record
 * or a registry, so they are loaded without it.
 */
final class GeneratedModel extends SpecificData {

    private static final ClassValue<GeneratedModel> MODELS = new ClassValue<>() {
        @Override
        protected GeneratedModel computeValue(Class<?> type) {
            return new GeneratedModel(type);
        }
    };

    private final Map<String, Class<?>> classes = new ConcurrentHashMap<>();

    private GeneratedModel(Class<?> type) {
        super(type.getClassLoader());
        setFastReaderEnabled(false);
        SpecificData.getForClass(type).getConversions().forEach(this::addLogicalTypeConversion);
    }

    static GeneratedModel of(Class<?> type) {
        return MODELS.get(type);
    }

    @Override
    public Class<?> getClass(Schema schema) {
        return switch (schema.getType()) {
            case RECORD, ENUM, FIXED ->
                classes.computeIfAbsent(
                        schema.getFullName(),
                        name -> ClassUtils.resolveClassName(getClassName(schema), getClassLoader()));
            default -> super.getClass(schema);
        };
    }
}
