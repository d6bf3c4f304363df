package dev.twinkafka.internal.runtime.replay;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;

class RepeatedLettersTests {

    private final RepeatedLetters letters = new RepeatedLetters();

    @Test
    void onlyAFurtherLetterOfTheSameRecordIsARepeat() {
        assertThat(repeats(0, "key", "value")).isFalse();
        assertThat(repeats(0, "key", "value")).as("the same letter, read again").isFalse();
        assertThat(repeats(1, "key", "value")).isTrue();
    }

    @Test
    void otherContentAtTheSameOffsetIsAnotherRecord() {
        assertThat(repeats(0, "key", "Aa")).isFalse();
        assertThat(repeats(1, "key", "BB")).as("a value with the same hashCode").isFalse();
        assertThat(repeats(2, "keyA", "a"))
                .as("the same bytes, split elsewhere")
                .isFalse();
    }

    private boolean repeats(long letterOffset, String key, String value) {
        return letters.repeatsAnother(
                new ConsumerRecord<>("orders.letters", 0, letterOffset, null, null),
                new ConsumerRecord<>("orders", 0, 7, key.getBytes(UTF_8), value.getBytes(UTF_8)));
    }
}
