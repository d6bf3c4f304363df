package dev.twinkafka.internal.route;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ParserTests {

    private static final List<String> PIECES = List.of(
            "input",
            ".",
            "header",
            "body",
            "key",
            "topic",
            "(",
            ")",
            "[",
            "]",
            "0",
            "*",
            "+",
            "#",
            "/",
            "{",
            "}",
            " ",
            "->",
            "regex:",
            "mqtt:",
            "topic://",
            "flow://",
            "drop",
            "default",
            "a",
            "\\",
            "é",
            "input.key(",
            ") -> drop",
            "input.body",
            "\n");

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            input.key(abc)                 ; abc          ; true
            input.key(abc)                 ; abcd         ; false
            input.key(a*b*b)               ; ab           ; false
            input.key(a.*)                 ; ab           ; false
            input.key(regex: a|b)          ; ab           ; false
            input.key(regex: (a->b))       ; a->b         ; true
            input.key(mqtt: a/#)           ; a            ; true
            input.key(mqtt: a/+)           ; a/b/c        ; false
            input.key(mqtt: +/+)           ; /x           ; true
            input.body.a[1].b(x)           ; {"a":[0,{"b":"x"}]} ; true
            input.body[0](x)               ; ["x"]        ; true
            input.body.a(1)                ; {"a":1}      ; false
            input.body.a(*)                ; {"a":null}   ; false
            input.body.a(*)                ; {"a":        ; false
            input.header.absent(*)         ; x            ; false
            input.topic(t)                 ; x            ; true
            """)
    void matchersTakeTheWholeValue(String condition, String value, boolean matches) {
        assertThat(match(condition, value) != null).isEqualTo(matches);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            input.key(a)                         ; expected '->' and a target at position 13
            input.kee(a) -> drop                 ; input.topic at position 1
            input.body.a[x](a) -> drop           ; expected .field or [index] at position 13
            input.key( mqtt: a/#/b) -> drop      ; whole last level at position 20
            input.key(regex: a[) -> drop         ; at position 19
            default ->  queue://a                ; drop or fail at position 13
            """)
    void errorsGiveThePosition(String rule, String ending) {
        assertThatThrownBy(() -> RuleSyntax.parse(rule)).hasMessageEndingWith(ending);
    }

    @Test
    void anyTextIsParsedOrRefusedWithAPositionInsideIt() {
        Random random = new Random(7);
        int parsed = 0;
        for (int i = 0; i < 30_000; i++) {
            String text = random.ints(1 + random.nextInt(6), 0, PIECES.size())
                    .mapToObj(PIECES::get)
                    .collect(Collectors.joining());
            for (Runnable parser :
                    List.<Runnable>of(() -> RuleSyntax.parse(text), () -> Template.parseTopic(text, Set.of("a")))) {
                try {
                    parser.run();
                    parsed++;
                } catch (SyntaxException e) {
                    assertThat(Integer.parseInt(
                                    e.getMessage().substring(e.getMessage().lastIndexOf(' ') + 1)))
                            .as(text)
                            .isBetween(1, text.length() + 1);
                }
            }
        }
        assertThat(parsed).isGreaterThan(100);
    }

    @Test
    void wildcardsAndMqttFiltersAgreeWithTheirRegexes() {
        Random random = new Random(11);
        for (int i = 0; i < 10_000; i++) {
            String wildcard = word(random, "ab*");
            String value = word(random, "ab/");
            assertThat(match("input.key(" + wildcard + ")", value) != null)
                    .as(wildcard + " on " + value)
                    .isEqualTo(value.matches(wildcard.replace("*", ".*")));
            String levels = String.join("/", word(random, "ab+").split(""));
            boolean rest = random.nextBoolean();
            assertThat(match("input.key(mqtt: " + levels + (rest ? "/#)" : ")"), value) != null)
                    .as(levels + " on " + value)
                    .isEqualTo(value.matches(levels.replace("+", "[^/]*") + (rest ? "(/.*)?" : "")));
        }
    }

    @Test
    void valuesAreInsertedAsTheyAreAndNeverEvaluated() {
        Random random = new Random(13);
        for (int i = 0; i < 2_000; i++) {
            String literal = word(random, "ab$.\\");
            String captured = word(random, "{}$a\\") + "{topic}";
            Bindings bindings = new Bindings(
                    "t", "s", Map.of("a", captured), List.of(new RecordHeader("H", captured.getBytes(UTF_8))));
            assertThat(Template.parse(literal + "{a}{topic}" + literal + "{header.h}{source}", Set.of("a"))
                            .render(bindings))
                    .isEqualTo(literal + captured + "t" + literal + captured + "s");
        }
    }

    @Test
    void contentThatWouldCostTooMuchIsAFaultOfTheRecord() {
        assertThatThrownBy(() -> match("input.key(regex: (.*a){12}b)", "a".repeat(60)))
                .isInstanceOf(RecordFault.class)
                .hasMessageContaining("too many steps");
        assertThatThrownBy(() -> match("input.key(regex: (a|b)*)", "a".repeat(500_000)))
                .isInstanceOf(RecordFault.class);
        assertThatThrownBy(() -> match("input.body.a(x)", "[" + " ".repeat((int) JsonLimits.DEFAULT.maxBytes())))
                .hasMessageContaining("the limit is 16777216");
        assertThat(match("input.body.a(*)", "{\"a\":\"\\\"" + "[".repeat(1000) + "\"}"))
                .isNotNull();
    }

    private static String word(Random random, String alphabet) {
        return random.ints(random.nextInt(6), 0, alphabet.length())
                .mapToObj(i -> "" + alphabet.charAt(i))
                .collect(Collectors.joining());
    }

    private static Map<String, String> match(String condition, String value) {
        byte[] bytes = value.getBytes(UTF_8);
        return RuleSyntax.parse(condition + " -> drop")
                .condition()
                .match(new RuleInput(new ConsumerRecord<>("t", 0, 0, bytes, bytes), () -> bytes, JsonLimits.DEFAULT));
    }
}
