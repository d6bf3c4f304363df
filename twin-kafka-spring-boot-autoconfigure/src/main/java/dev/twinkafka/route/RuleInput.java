package dev.twinkafka.route;

import dev.twinkafka.Internal;
import java.util.List;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** One record as rules see it. Its body is fetched and parsed at most once, and only if a rule asks. */
@Internal
public final class RuleInput {

    private static final JsonMapper JSON = JsonMapper.shared();

    private final ConsumerRecord<byte[], byte[]> record;

    private final Supplier<byte @Nullable []> body;

    private @Nullable JsonNode tree;

    public RuleInput(ConsumerRecord<byte[], byte[]> record, Supplier<byte @Nullable []> body) {
        this.record = record;
        this.body = body;
    }

    ConsumerRecord<byte[], byte[]> record() {
        return record;
    }

    @Nullable
    String bodyText() {
        return Text.of(body.get());
    }

    /** The string at a path of field names and array indexes; null for anything else. */
    @Nullable
    String textAt(List<Object> path) {
        if (tree == null) {
            tree = parse(body.get());
        }
        JsonNode node = tree;
        for (Object step : path) {
            node = step instanceof Integer index ? node.path(index) : node.path((String) step);
        }
        return node.isString() ? node.stringValue() : null;
    }

    private static JsonNode parse(byte @Nullable [] json) {
        try {
            return json == null || !opensJson(json) ? JSON.missingNode() : JSON.readTree(JsonLimits.check(json));
        } catch (StreamConstraintsException e) {
            throw RecordFault.permanent("The JSON passes a limit: " + e.getOriginalMessage());
        } catch (JacksonException notJson) {
            return JSON.missingNode();
        }
    }

    /** Other content is not held to JSON's limits: it just does not match. */
    private static boolean opensJson(byte[] body) {
        boolean byteOrderMark = body.length > 3 && body[0] == (byte) 0xEF;
        for (int i = byteOrderMark ? 3 : 0; i < body.length; i++) {
            if (!Character.isWhitespace(body[i])) {
                return body[i] == '{' || body[i] == '[';
            }
        }
        return false;
    }
}
