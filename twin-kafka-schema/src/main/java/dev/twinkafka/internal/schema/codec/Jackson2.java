package dev.twinkafka.internal.schema.codec;

import dev.twinkafka.schema.RegistryUnavailableException;

/** Jackson 2's trees, by name: the library itself uses Jackson 3. */
final class Jackson2 {

    private static final String DATABIND = "com.fasterxml.jackson.databind.";

    private static final ClassValue<Object> MAPPERS = new ClassValue<>() {
        @Override
        protected Object computeValue(Class<?> type) {
            try {
                Class<?> features = Class.forName(DATABIND + "DeserializationFeature", true, type.getClassLoader());
                Object exactNumbers =
                        features.getField("USE_BIG_DECIMAL_FOR_FLOATS").get(null);
                return type.getMethod("enable", features)
                        .invoke(type.getConstructor().newInstance(), exactNumbers);
            } catch (ReflectiveOperationException ex) {
                throw new IllegalStateException(ex);
            }
        }
    };

    private Jackson2() {}

    static Object readTree(byte[] json, ClassLoader loader) {
        try {
            Class<?> mapper = Class.forName(DATABIND + "ObjectMapper", true, loader);
            return mapper.getMethod("readTree", byte[].class).invoke(MAPPERS.get(mapper), (Object) json);
        } catch (ReflectiveOperationException ex) {
            throw new RegistryUnavailableException("Confluent's JSON Schema serializer needs Jackson 2.", null);
        }
    }

    static boolean isTree(Object value) {
        return value.getClass().getName().startsWith(DATABIND + "node.");
    }
}
