package dev.twinkafka.schema;

import static dev.twinkafka.schema.Fixtures.ENCRYPTION;
import static dev.twinkafka.schema.Fixtures.ORDER;
import static dev.twinkafka.schema.Fixtures.client;
import static dev.twinkafka.schema.Fixtures.codec;
import static dev.twinkafka.schema.Fixtures.framed;
import static dev.twinkafka.schema.Fixtures.hex;
import static dev.twinkafka.schema.Fixtures.quoted;
import static dev.twinkafka.schema.Fixtures.reference;
import static dev.twinkafka.schema.Fixtures.translator;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.twinkafka.internal.schema.IdTranslator;
import dev.twinkafka.internal.schema.wire.Part;
import dev.twinkafka.test.LocalRegistry;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a translation registers in the target, and in which order. */
class VersionOrderTests {

    @AutoClose
    private final LocalRegistry source = LocalRegistry.builder().start();

    @AutoClose
    private final LocalRegistry target = LocalRegistry.builder().firstId(50).start();

    private IdTranslator translator = translator(source, target, Part.VALUE, "topic");

    @ParameterizedTest
    @CsvSource({"in-value,topic,out-value", "R,record,R", "in-R,topic-record,out-R", "R,topic,out-value"})
    void earlierVersionsGoFirst(String sourceSubject, String strategy, String targetSubject) {
        translator = translator(source, target, Part.VALUE, strategy);
        Stream.of("a", "b", "c", "d").forEach(field -> source.register(sourceSubject, version(field)));

        assertThat(translate(3)).isEqualTo(52);
        assertThat(translate(1)).isEqualTo(50);

        assertThat(texts(targetSubject)).containsExactly(version("a"), version("b"), version("c"));
    }

    @Test
    void soDoThoseOfAKeyNamedByItsGuid() {
        source.register("in-key", version("a"));
        source.register("in-key", version("b"));

        translator(source, target, Part.KEY, "topic").translate("in", "out", guidOf("in-key", Part.KEY), hex("02"));

        assertThat(texts("out-key")).containsExactly(version("a"), version("b"));
    }

    @Test
    void soDoThoseOfAReference() {
        source.register("part", version("a"));
        source.register("part", version("b"));

        translate(source.register("in-value", referringTo("part", 2)));

        assertThat(texts("part")).containsExactly(version("a"), version("b"));
    }

    @Test
    void noneGoesBehindALaterOneThatTheTargetHas() {
        Stream.of("a", "b", "c").forEach(field -> source.register("in-value", version(field)));
        target.register("out-value", version("b"));

        translate(3);

        assertThat(texts("out-value")).containsExactly(version("b"), version("c"));
    }

    @Test
    void deletedAndEncryptedVersionsAndOtherRecordsStayBehind() {
        translator = translator(source, target, Part.VALUE, "record");
        source.register("in-value", version("deleted"));
        source.delete("in-value");
        source.register("in-value", Map.of("schema", version("secret"), "ruleSet", ENCRYPTION));
        source.register("in-value", ORDER);

        translate(source.register("in-value", version("a")));

        assertThat(target.subjects()).containsExactly("R");
        assertThat(texts("R")).containsExactly(version("a"));
    }

    @Test
    void anEarlierVersionThatTheTargetRefusesIsLeftOut() {
        source.register("in-value", version("a"));
        source.register("in-value", version("b"));
        target.failWith(request -> isRegistration(request) && registrations() <= 2 ? 42201 : 0);

        assertThat(translate(2)).isEqualTo(50);
        assertThat(texts("out-value")).containsExactly(version("b"));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void aVersionOfAnEvolvedSubjectWaitsForTheTargetToTakeIt(int id) {
        source.register("in-value", version("a"));
        source.register("in-value", version("b"));
        target.failWith(request -> isRegistration(request) ? 40901 : 0);

        assertThatExceptionOfType(RegistryUnavailableException.class)
                .isThrownBy(() -> translate(id))
                .withMessageContainingAll("out-value", "compatibility level");
    }

    @Test
    void aFailedListOfVersionsRegistersNothingButADeniedOneIsDoneWithout() {
        source.register("in-value", version("a"));
        source.register("in-value", version("b"));

        source.failWith(request -> request.target().startsWith("/subjects") ? 503 : 0);
        assertThatExceptionOfType(RegistryUnavailableException.class).isThrownBy(() -> translate(2));
        assertThat(target.subjects()).isEmpty();

        source.failWith(request -> request.target().startsWith("/subjects") ? 40301 : 0);
        assertThat(translate(2)).isEqualTo(50);

        target.failWith(request -> isRegistration(request) ? 40901 : 0);
        assertThatExceptionOfType(RegistryUnavailableException.class).isThrownBy(() -> translate(1));
    }

    @Test
    void theSourcesVersionNumberStaysOutOfTheMetadata() {
        source.register(
                "part",
                Map.of(
                        "schema",
                        version("a"),
                        "metadata",
                        Map.of("properties", Map.of("confluent:version", "1", "owner", "shop"))));
        target.register("part", "\"long\"");

        translate(source.register("in-value", referringTo("part", 1)));

        assertThat(texts("part")).hasSize(2);
        assertThat(client(target.url()).latest("part").definition().metadata())
                .isEqualTo(Map.of("properties", Map.of("owner", "shop")));
    }

    @Test
    void aSchemaThatNoLookUpFindsIsStillRegisteredOnce() {
        source.register("part", version("a"));
        int id = source.register("in-value", referringTo("part", 1));
        target.failWith(request -> request.method().equals("POST") && !isRegistration(request) ? 40403 : 0);

        translate(id);
        translator = translator(source, target, Part.VALUE, "topic");
        translate(id);

        assertThat(registrations()).isEqualTo(2);
    }

    @Test
    void aRegistrationThatDoesNotShowYetIsNotRepeated() {
        source.register("part", version("a"));
        int id = source.register("in-value", referringTo("part", 1));
        target.failWith(request -> isRegistration(request) ? 0 : 40401);

        for (int attempt = 0; attempt < 3; attempt++) {
            assertThatExceptionOfType(RegistryUnavailableException.class).isThrownBy(() -> translate(id));
        }

        assertThat(registrations()).isEqualTo(1);
    }

    @Test
    void theSameSubjectInAnotherContextIsAMiss() {
        target.register(":.staging:out-value", version("a"));
        target.register("unrelated", version("b"));

        assertThatExceptionOfType(RegistryUnavailableException.class)
                .isThrownBy(() -> codec(client(target.url()))
                        .encode("out", new RecordHeaders(), "out-value", "latest", Map.of("a", 1)))
                .withMessageContaining(".staging");
        assertThat(translate(source.register("in-value", version("a")))).isEqualTo(51);
    }

    @Test
    void aGuidsReferencesAreThoseOfItsOwnContext() {
        source.register("part", version("other"));
        source.register(":.east:part", version("a"));
        source.register(":.east:in-value", referringTo("part", 1));

        translator.translate("in", "out", guidOf(":.east:in-value", Part.VALUE), hex("0002"));

        assertThat(texts("part")).containsExactly(version("a"));
    }

    private Headers guidOf(String subject, Part part) {
        String guid = client(source.url()).latest(subject).guid().toString().replace("-", "");
        return new RecordHeaders().add(part.header(), hex("01" + guid));
    }

    private int translate(int id) {
        return ByteBuffer.wrap(translator.translate("in", "out", new RecordHeaders(), framed(id, hex("02"))))
                .getInt(1);
    }

    private List<String> texts(String subject) {
        SchemaRegistryClient client = client(target.url());
        return IntStream.rangeClosed(1, client.latest(subject).version())
                .mapToObj(number -> client.schemaByVersion(subject, String.valueOf(number))
                        .definition()
                        .text())
                .toList();
    }

    private long registrations() {
        return target.requests().stream()
                .filter(VersionOrderTests::isRegistration)
                .count();
    }

    private static boolean isRegistration(LocalRegistry.Request request) {
        return request.method().equals("POST") && request.target().endsWith("/versions");
    }

    private static Map<String, Object> referringTo(String subject, int version) {
        return Map.of("schema", "[\"R\"]", "references", List.of(reference("R", subject, version)));
    }

    private static String version(String field) {
        return quoted("{'type':'record','name':'R','fields':[{'name':'" + field + "','type':'int'}]}");
    }
}
