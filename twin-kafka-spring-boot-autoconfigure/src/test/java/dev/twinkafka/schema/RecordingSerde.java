package dev.twinkafka.schema;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serializer;

/** The body of each stand-in serializer: it hands what it was given to the test's function, found in its settings. */
public class RecordingSerde implements Serializer<Object>, Deserializer<Object> {

    static final String KEY = "test.answer";

    static final Map<Object, Function<Call, Object>> ANSWERS = new ConcurrentHashMap<>();

    private Map<String, ?> settings;

    @Override
    public void configure(Map<String, ?> configs, boolean isKey) {
        this.settings = configs;
    }

    @Override
    public byte[] serialize(String topic, Object data) {
        return (byte[]) answer(topic, data);
    }

    @Override
    public Object deserialize(String topic, byte[] data) {
        return answer(topic, data);
    }

    @Override
    public void close() {}

    private Object answer(String topic, Object data) {
        return ANSWERS.get(settings.get(KEY)).apply(new Call(new HashMap<>(settings), topic, data));
    }

    record Call(Map<String, Object> settings, String topic, Object data) {}
}
