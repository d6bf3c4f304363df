package dev.twinkafka.faults.moves;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.twinkafka.faults.lab.Time;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serializer;

/** Numbers as JSON behind a schema's id. As Confluent's serializers do, it asks the registry that its settings name, once. */
public final class Framed implements Serializer<Long>, Deserializer<Long> {

    static final int FRAME_BYTES = 5;

    private final Map<Object, Integer> known = new ConcurrentHashMap<>();
    private String registry = "";

    @Override
    public void configure(Map<String, ?> settings, boolean isKey) {
        registry = String.valueOf(settings.get("schema.registry.url"));
    }

    @Override
    public byte[] serialize(String topic, Long number) {
        int id = known.computeIfAbsent(
                topic,
                key -> Integer.valueOf(ask(HttpRequest.newBuilder(
                                        URI.create(registry + "/subjects/" + topic + "-value/versions"))
                                .header("Content-Type", "application/json")
                                .POST(HttpRequest.BodyPublishers.ofString(
                                        "{\"schemaType\":\"JSON\",\"schema\":\"{\\\"type\\\":\\\"integer\\\"}\"}")))
                        .replaceFirst("(?s).*\"id\"\\s*:\\s*(\\d+).*", "$1")));
        byte[] json = number.toString().getBytes(UTF_8);
        return ByteBuffer.allocate(FRAME_BYTES + json.length)
                .put((byte) 0)
                .putInt(id)
                .put(json)
                .array();
    }

    @Override
    public Long deserialize(String topic, byte[] bytes) {
        known.computeIfAbsent(
                idOf(bytes),
                id -> ask(HttpRequest.newBuilder(URI.create(registry + "/schemas/ids/" + id)))
                        .length());
        return numberOf(bytes);
    }

    static int idOf(byte[] bytes) {
        return ByteBuffer.wrap(bytes).getInt(1);
    }

    static long numberOf(byte[] bytes) {
        return Long.parseLong(new String(bytes, FRAME_BYTES, bytes.length - FRAME_BYTES, UTF_8));
    }

    private static String ask(HttpRequest.Builder request) {
        HttpResponse<String> answer = Time.result(
                HttpClient.newHttpClient().sendAsync(request.build(), HttpResponse.BodyHandlers.ofString()));
        if (answer.statusCode() != 200) {
            throw new SerializationException("The registry answered " + answer.body());
        }
        return answer.body();
    }

    @Override
    public void close() {}
}
