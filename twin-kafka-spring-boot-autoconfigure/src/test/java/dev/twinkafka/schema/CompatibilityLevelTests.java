package dev.twinkafka.schema;

import static dev.twinkafka.schema.Fixtures.client;
import static dev.twinkafka.schema.Fixtures.framed;
import static dev.twinkafka.schema.Fixtures.hex;
import static dev.twinkafka.schema.Fixtures.quoted;
import static dev.twinkafka.schema.Fixtures.reference;
import static dev.twinkafka.schema.Fixtures.translator;
import static org.assertj.core.api.Assertions.assertThat;

import dev.twinkafka.bridge.Rig;
import dev.twinkafka.internal.schema.translate.CompatibilityLevels;
import dev.twinkafka.internal.schema.translate.SubjectStrategy;
import dev.twinkafka.internal.schema.wire.Part;
import dev.twinkafka.mirror.Moves;
import dev.twinkafka.test.LocalRegistry;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The target's registry refuses what the source's does, or is named as not ready. */
class CompatibilityLevelTests {

    @RegisterExtension
    final Rig rig = new Rig();

    @AutoClose
    private final LocalRegistry source = LocalRegistry.builder().start();

    @AutoClose
    private final LocalRegistry target = LocalRegistry.builder().firstId(50).start();

    @ParameterizedTest
    @CsvSource({"in-value,topic,out-value", "R,record,R", "in-R,topic-record,out-R"})
    void strictLevelCrossesAfterEveryVersion(String from, String strategy, String to) {
        int first = source.register(from, version("a"));
        source.register(from, version("b"));
        client(source.url()).setLevel(from, "FULL_TRANSITIVE");

        translate(first, strategy);

        assertThat(client(target.url()).ownLevel(to)).contains("FULL_TRANSITIVE");
        assertThat(writes()).containsExactly("POST", "POST", "PUT");
        assertThat(weaker(strategy)).isEmpty();
    }

    @Test
    void looseLevelCrossesFirstAndSoDoesAReferencesOwn() {
        source.register("part", version("a"));
        int id = source.register(
                "in-value", Map.of("schema", "[\"R\"]", "references", List.of(reference("R", "part", 1))));
        client(source.url()).setLevel("in-value", "NONE");
        client(source.url()).setLevel("part", "FORWARD");

        translate(id, "topic");

        assertThat(client(target.url()).ownLevel("out-value")).contains("NONE");
        assertThat(client(target.url()).ownLevel("part")).contains("FORWARD");
        assertThat(writes()).startsWith("PUT");
    }

    @ParameterizedTest
    @CsvSource({
        "FULL, BACKWARD, true",
        "FORWARD, BACKWARD_TRANSITIVE, true",
        "BACKWARD_TRANSITIVE, FULL, true",
        "BACKWARD, NONE, true",
        "BACKWARD, BACKWARD_TRANSITIVE, false",
        "FORWARD, FULL, false",
        "NONE, BACKWARD, false"
    })
    void targetsOwnLevelStaysAndIsNamedIfItIsWeaker(String onSource, String onTarget, boolean named) {
        int id = source.register("in-value", version("a"));
        client(source.url()).setLevel("in-value", onSource);
        client(target.url()).setLevel("out-value", onTarget);

        translate(id, "topic");

        assertThat(client(target.url()).ownLevel("out-value")).contains(onTarget);
        assertThat(weaker("topic")).hasSize(named ? 1 : 0);
    }

    @Test
    void recordCrossesWithoutTheRightToSetALevel() {
        int id = source.register("in-value", version("a"));
        client(source.url()).setLevel("in-value", "FULL");
        target.failWith(request -> request.method().equals("PUT") ? 403 : 0);

        assertThat(translate(id, "topic")).isEqualTo(framed(50, hex("02")));
        assertThat(weaker("topic")).singleElement().asString().contains("'out-value'", "Set it to 'FULL'");
    }

    @Test
    void statusIsNotReadyUntilTheLevelsFitNorWhileTheyAreUnknown() {
        String topic = rig.topic(rig.a, "in", 1);
        source.register(topic + "-value", version("a"));
        client(source.url()).setLevel(topic + "-value", "FULL");
        Rig.App app = rig.start(
                ".topics=~in",
                ".schema.translate=value",
                "twin-kafka.auto-startup=false",
                "schema.registry.url=" + source.url(),
                "secondary.schema.registry.url=" + target.url());

        assertThat(Moves.status(app).problems()).singleElement().asString().contains(topic + "-value", "'FULL'");
        client(target.url()).setLevel(topic + "-value", "FULL");
        assertThat(Moves.status(app).problems()).isEmpty();
        target.failWith(request -> request.target().startsWith("/config") ? 403 : 0);
        assertThat(Moves.status(app).errors()).anyMatch(error -> error.contains("cannot be compared"));
    }

    private byte[] translate(int id, String strategy) {
        return translator(source, target, Part.VALUE, strategy)
                .translate("in", "out", new RecordHeaders(), framed(id, hex("02")));
    }

    private List<String> weaker(String strategy) {
        return new CompatibilityLevels(client(source.url()), client(target.url()))
                .weakerOnTarget(Map.of("in", "out"), Part.VALUE, SubjectStrategy.named(strategy));
    }

    private List<String> writes() {
        return target.requests().stream()
                .filter(request ->
                        request.method().equals("PUT") || request.target().endsWith("/versions"))
                .map(LocalRegistry.Request::method)
                .toList();
    }

    private static String version(String field) {
        return quoted("{'type':'record','name':'R','fields':[{'name':'" + field + "','type':'int'}]}");
    }
}
