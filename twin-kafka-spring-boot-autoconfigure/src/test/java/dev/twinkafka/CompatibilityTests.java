package dev.twinkafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinkafka.internal.autoconfigure.properties.KnownKeys;
import dev.twinkafka.internal.autoconfigure.properties.TwinKafkaProperties;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.json.JsonMapper;

/** Keeps the types, members and keys that the last release's docs show. CONTRIBUTING.md says how to renew them. */
@Isolated("It reads jars through a cache that other tests close")
class CompatibilityTests {

    private static final Path BASELINE = Path.of("../config/released-api.txt");

    @Test
    void allThatTheReleasesDocsShowIsStillThere() throws IOException {
        List<DocPage> docs = DocPage.in(Path.of(".."));
        Stream<String> shownKeys = keys().filter(key -> docs.stream().anyMatch(page -> page.showsKey(key)));
        Files.write(Path.of("target/current-api.txt"), lines(ApiSurface.shownOn(docs), shownKeys));

        assertThat(ApiSurface.breaks(Files.readAllLines(BASELINE), lines(ApiSurface.all(), keys())))
                .isEmpty();
    }

    @Test
    void onlyWhatAPageSetsAsCodeIsShown() {
        DocPage page =
                DocPage.of("The `Bridges` bean can pause a route. `status(id).lag()` says how far behind it is.");

        assertThat(ApiSurface.shownOn(List.of(page)).filter(line -> line.matches("(method|new|field) .*")))
                .containsExactly(
                        "method dev.twinkafka.bridge.Bridges#status(java.lang.String) dev.twinkafka.bridge.RouteStatus",
                        "method dev.twinkafka.bridge.RouteStatus#id() java.lang.String",
                        "method dev.twinkafka.bridge.RouteStatus#lag() long");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "method dev.twinkafka.bridge.Bridges#pause(java.lang.String) void",
                "key twin-kafka.routes.*.dlq-topic"
            })
    void removedMethodOrKeyIsABreak(String line) throws IOException {
        List<String> released = Files.readAllLines(BASELINE);

        assertThat(ApiSurface.breaks(
                        released,
                        released.stream().filter(Predicate.not(line::equals)).toList()))
                .containsExactly("removed: " + line);
    }

    @Test
    void newMethodOfAReleasedInterfaceNeedsADefault() {
        List<String> released = List.of("interface Old");

        assertThat(ApiSurface.breaks(
                        released,
                        List.of(
                                "interface Old",
                                "method Old#a()",
                                "required Old#b()",
                                "interface New",
                                "required New#c()")))
                .containsExactly("needs a default: required Old#b()");
    }

    /** Those of Boot's that the secondary mirrors are left out, since they come and go with Boot. */
    private static Stream<String> keys() {
        List<String> described = JsonMapper.shared()
                .readTree(Path.of("target/classes/META-INF/spring-configuration-metadata.json"))
                .get("properties")
                .valueStream()
                .map(property -> property.get("name").asString())
                .toList();
        return Stream.of(
                        described.stream()
                                .filter(name -> !name.startsWith("secondary.")
                                        || described.contains(name.substring("secondary.".length()))),
                        KnownKeys.of(TwinKafkaProperties.RouteKeys.class).stream()
                                .map(key -> "twin-kafka.routes.*." + key),
                        KnownKeys.of(TwinKafkaProperties.FlowKeys.class).stream()
                                .map(key -> "twin-kafka.flows.*." + key))
                .flatMap(Function.identity())
                .sorted();
    }

    private static List<String> lines(Stream<String> types, Stream<String> keys) {
        return Stream.concat(types, keys.map(key -> "key " + key)).toList();
    }
}
