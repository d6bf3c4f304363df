package dev.twinkafka.actuate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.twinkafka.bridge.Rig;
import dev.twinkafka.bridge.RouteStatus;
import dev.twinkafka.internal.operations.WaitingLetters;
import dev.twinkafka.mirror.Moves;
import dev.twinkafka.schema.SchemaException;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.context.annotation.Bean;

/** A handler's exception may quote the record, so its message shows only where the record does. */
class HandlerMessageTests {

    private static final String CARD = "card-4111";

    @RegisterExtension
    final Rig rig = new Rig();

    static class Quoting {
        @Bean
        Consumer<String> check() {
            return value -> {
                throw value.endsWith("!")
                        ? new SchemaException("Bad " + value, null)
                        : new IllegalStateException("Bad " + value);
            };
        }
    }

    private Rig.App start(String setting) {
        return rig.start(
                List.of(Rig.Full.class, Quoting.class),
                ".topics=~in",
                ".handler=check",
                ".max-retries=0",
                setting,
                "twin-kafka.control-topic=~control",
                "twin-kafka.console.show-records=true",
                "spring.main.web-application-type=servlet",
                "server.address=127.0.0.1",
                "server.port=0",
                "management.endpoint.health.show-details=always",
                "management.endpoints.web.exposure.include=health,bridges,twinkafka");
    }

    @Test
    void blockingRecordsMessageShowsOnlyWithTheRecord() throws Exception {
        String topic = rig.topic(rig.a, "in", 1);
        String control = rig.topic(rig.a, "control", 1, "cleanup.policy=compact");
        rig.send(rig.a, topic, CARD);
        Rig.App app = start("unrelated=true");
        app.awaitState(RouteStatus.State.BLOCKED);

        for (String path : List.of("health", "bridges", "twinkafka/api/state")) {
            assertThat(awaitText(app, path, "IllegalStateException")).doesNotContain(CARD);
        }
        assertThat(await().until(
                                () -> Rig.values(rig.read(rig.a, control)).toString(),
                                text -> text.contains("IllegalStateException")))
                .doesNotContain(CARD);
        awaitText(app, "twinkafka/api/record?route=r&record=" + topic + "-0@0", "Bad " + CARD);
    }

    @Test
    void deadLetterKeepsTheMessageAndTheirListDoesNot() throws Exception {
        String topic = rig.topic(rig.a, "in", 1);
        rig.send(rig.a, topic, CARD, CARD + "!");
        Rig.App app = start(".dlq-topic=~dlq");

        assertThat(rig.awaitRecords(rig.a, rig.name("dlq"), 2))
                .allSatisfy(letter ->
                        assertThat(Rig.headers(letter, "dlq.error").get(0)).contains("Exception: Bad " + CARD));
        assertThat(awaitText(app, "bridges", "SchemaException")).doesNotContain(CARD);
        assertThat(await().ignoreExceptions()
                        .until(
                                () -> WaitingLetters.of(
                                        Moves.route(app, "r"),
                                        Moves.clusters(app).primary(),
                                        5),
                                waiting -> waiting.count() == 2)
                        .letters())
                .extracting(WaitingLetters.Letter::cause)
                .containsExactly(IllegalStateException.class.getName(), SchemaException.class.getName());
    }

    private static String awaitText(Rig.App app, String path, String wanted) {
        return await().until(() -> app.http("GET", "/actuator/" + path).body(), body -> body.contains(wanted));
    }
}
