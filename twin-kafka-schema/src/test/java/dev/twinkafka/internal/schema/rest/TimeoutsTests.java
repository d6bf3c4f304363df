package dev.twinkafka.internal.schema.rest;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TimeoutsTests {

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 5})
    void aCallEndsInTenSecondsWhenEveryUrlHangs(int urls) {
        Duration round = timeout(Map.of(), urls).request().multipliedBy(urls);

        assertThat(round).isBetween(ofSeconds(9), ofSeconds(10));
        assertThat(Timeouts.allowsRetry(round, round)).isFalse();
    }

    @Test
    void aQuickFailureIsRetried() {
        assertThat(Timeouts.allowsRetry(ofSeconds(1), ofMillis(500))).isTrue();
    }

    @Test
    void aTimeoutThatIsSetHoldsForEachUrl() {
        assertThat(timeout(Map.of("http.read.timeout.ms", "60000"), 3).request())
                .isEqualTo(ofSeconds(65));
    }

    private static Timeouts timeout(Map<String, String> keys, int urls) {
        return Timeouts.of(new RegistryKeys("schema.registry.", keys, Map.of()), urls);
    }
}
