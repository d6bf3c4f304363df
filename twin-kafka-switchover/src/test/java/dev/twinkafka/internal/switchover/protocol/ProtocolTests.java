package dev.twinkafka.internal.switchover.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ProtocolTests {

    private static final Duration TIMEOUT = Duration.ofSeconds(6);

    @Test
    void firstOutcomeWinsAndEitherClusterAloneKnowsTheResult() {
        MoveLogs logs = new MoveLogs("shop");
        Stream.of(
                        Move.begin("shop", "a", 1, "c", TIMEOUT, false),
                        Move.callOff("shop", "a", "late", false),
                        Move.commit("shop", "a", 1, Map.of()))
                .forEach(record -> logs.primary().apply(record, false, 0));
        assertThat(logs.active().epoch()).isZero();

        Stream.of(
                        Move.begin("shop", "b", 1, "c", TIMEOUT, false),
                        Move.commit("shop", "b", 2, Map.of("t", 5L)),
                        Move.callOff("shop", "b", "late", false))
                .forEach(record -> logs.primary().apply(record, false, 0));
        MoveLogs alone = new MoveLogs("shop");
        logs.missingOn(true).forEach(record -> alone.standby().apply(record, false, 0));

        assertThat(alone.active()).isEqualTo(logs.active()).matches(MoveLogs.Active::onStandby);
    }
}
