package dev.twinkafka.internal.route;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.junit.jupiter.api.Test;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class RuleInputTests {

    private static final List<List<Object>> PATHS = List.of(
            List.of("a"),
            List.of("0"),
            List.of(0),
            List.of("a", "a"),
            List.of("a", 1),
            List.of(1, "a"),
            List.of("a", 0, "0"));

    private static final List<String> SCALARS =
            List.of("\"x\"", "\"y\"", "\"\\u00e9\u20ac\ud83d\ude00\ufffd\"", "\"\"", "1", "1e999", "null", "true");

    @Test
    void fieldIsWhatATreeWouldHoldWithRepeatedKeysAndDamage() throws Exception {
        Random random = new Random(21);
        int found = 0;
        for (int i = 0; i < 10_000; i++) {
            byte[] json = (value(random, 3) + (random.nextInt(10) == 0 ? " " + value(random, 1) : "")).getBytes(UTF_8);
            if (random.nextInt(3) == 0) {
                json[random.nextInt(json.length)] = (byte) random.nextInt(256);
            }
            RuleInput input = input(json);
            for (List<Object> path : PATHS) {
                String expected = fromTree(json, path);
                assertThat(input.textAt(path))
                        .as(() -> path + " in " + new String(json, UTF_8))
                        .isEqualTo(expected);
                found += expected == null ? 0 : 1;
            }
            assertThat(input.bodyText()).isEqualTo(strictText(json));
        }
        assertThat(found).isGreaterThan(500);
    }

    @Test
    void manySmallObjectsCostNoMemory() {
        byte[] json = ("{\"items\":[" + "{\"a\":1},".repeat(1_900_000) + "{}],\"kind\":\"x\"}").getBytes(UTF_8);
        ThreadMXBean thread = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        input("{}".getBytes(UTF_8)).textAt(List.of("kind"));

        long before = thread.getCurrentThreadAllocatedBytes();
        assertThat(input(json).textAt(List.of("kind"))).isEqualTo("x");
        assertThat(thread.getCurrentThreadAllocatedBytes() - before).isLessThan(json.length);

        before = thread.getCurrentThreadAllocatedBytes();
        assertThat(input(json).bodyText().length()).isEqualTo(json.length);
        assertThat(thread.getCurrentThreadAllocatedBytes() - before).isLessThan(2L * json.length);
    }

    @Test
    void limitsHoldOutsideTheFieldToo() {
        byte[] json = ("{\"a\":\"x\",\"b\":[" + "1".repeat(2_000) + "]}").getBytes(UTF_8);
        assertThatThrownBy(() -> input(json).textAt(List.of("a")))
                .isInstanceOf(RecordFault.class)
                .hasMessageNotContaining("1111");
    }

    @Test
    void illegalTopicFromARecordIsNotShown() {
        Destination destination = new Destination(
                null,
                Template.parseTopic("out.{header.to}", Set.of()),
                true,
                null,
                Partitioning.AUTO,
                null,
                null,
                "latest");
        Bindings bindings =
                new Bindings("t", "s", Map.of(), List.of(new RecordHeader("to", "4111 1111".getBytes(UTF_8))));

        assertThatThrownBy(() -> destination.topicFor(bindings))
                .hasMessageContaining("out.{header.to}")
                .hasMessageNotContaining("4111");
        assertThatThrownBy(() -> TopicNames.require("4111 1111")).hasMessageNotContaining("4111");
    }

    private static String value(Random random, int depth) {
        int kind = depth == 0 ? 0 : random.nextInt(3);
        if (kind == 0) {
            return SCALARS.get(random.nextInt(SCALARS.size()));
        }
        return Stream.generate(
                        () -> (kind == 1 ? "" : random.nextBoolean() ? "\"a\":" : "\"0\":") + value(random, depth - 1))
                .limit(random.nextInt(4))
                .collect(Collectors.joining(",", kind == 1 ? "[" : "{", kind == 1 ? "]" : "}"));
    }

    private static String fromTree(byte[] json, List<Object> path) {
        try {
            JsonNode node = JsonMapper.shared().readTree(json);
            for (Object step : path) {
                node = step instanceof Integer index ? node.path(index) : node.path((String) step);
            }
            return node.isString() ? node.stringValue() : null;
        } catch (JacksonException e) {
            return null;
        }
    }

    private static String strictText(byte[] bytes) {
        try {
            return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
        } catch (CharacterCodingException e) {
            return null;
        }
    }

    private static RuleInput input(byte[] body) {
        return new RuleInput(new ConsumerRecord<>("t", 0, 0, null, body), () -> body, JsonLimits.DEFAULT);
    }
}
