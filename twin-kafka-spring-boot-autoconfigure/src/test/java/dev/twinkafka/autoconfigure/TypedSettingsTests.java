package dev.twinkafka.autoconfigure;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.runtime.BridgeEngine;
import dev.twinkafka.listener.BridgeListener;
import dev.twinkafka.test.LocalCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.core.io.ByteArrayResource;

/** Settings as people type them. */
class TypedSettingsTests {

    private static final String NOWHERE = "127.0.0.1:" + LocalCluster.freePort();

    private final ApplicationContextRunner runner = ClusterContexts.at(NOWHERE, NOWHERE)
            .withConfiguration(
                    AutoConfigurations.of(BridgesAutoConfiguration.class, SchemaRegistryAutoConfiguration.class))
            .withPropertyValues("twin-kafka.auto-startup=false");

    @ParameterizedTest
    @ValueSource(strings = {"""
            twin-kafka.routes.r:
              topic-pattern: x\\..*, y{1,2}
              exclude-pattern: x.cards, x.audit
              sync-groups: billing, ship{1,2}ing,
            """, """
            twin-kafka.routes.r:
              topic-pattern:
                - x\\..*
                - y{1,2}
              exclude-pattern: [x.cards, x.audit]
              syncGroups: ['billing, ship{1,2}ing']
            """, """
            twin-kafka.routes.r:
              topic-pattern: x\\..*|y{1,2}
              exclude-pattern: x.(cards|audit)
              sync-groups: ${GROUPS_TO_SYNC:billing,shipping}
            """})
    void patternsAreListsInYaml(String yaml) throws IOException {
        check(withYaml(yaml), TypedSettingsTests::assertListsApply);
    }

    @Test
    void patternsAreListsInPropertiesAndVariablesWhichReplaceAFilesWholeList() throws IOException {
        Map<String, Object> variables = Map.of(
                "TWIN_KAFKA_ROUTES_R_TOPIC_PATTERN", "x\\..*,y{1,2}",
                "TWINKAFKA_ROUTES_R_SYNCGROUPS_0", "billing",
                "TWINKAFKA_ROUTES_R_SYNCGROUPS_1", "ship{1,2}ing");
        check(
                with(
                        withYaml("twin-kafka.routes.r: {topic-pattern: [a, b, z], sync-groups: other}")
                                .withPropertyValues(
                                        "twin-kafka.routes.r.exclude-pattern[0]=x.cards",
                                        "twin-kafka.routes.r.exclude-pattern[1]=x.audit"),
                        new SystemEnvironmentPropertySource("test-systemEnvironment", variables)),
                TypedSettingsTests::assertListsApply);
    }

    @Test
    void eachSyncedGroupEntryIsKeptOnItsOwn() throws IOException {
        check(
                withYaml("twin-kafka.routes.r: {topics: a, sync-groups: [2024, 'b{1,2}, c']}"),
                route -> assertThat(route.syncGroupEntries())
                        .map(Object::toString)
                        .containsExactly("2024", "b{1,2}", "c"));
        check(
                withYaml("twin-kafka.routes.r: {topics: a, sync-groups: 2024}"),
                route -> assertThat(route.syncGroupEntries())
                        .map(Object::toString)
                        .containsExactly("2024"));
        check(
                withYaml("twin-kafka.routes.r: {topics: a, sync-groups: []}"),
                route -> assertThat(route.syncGroupEntries()).isEmpty());
    }

    static class Annotated {

        @BridgeListener(
                id = "r",
                topicPattern = "x\\..*, y{1,2}",
                excludePattern = "${left-out:x.cards,x.audit}",
                syncGroups = "billing, ship{1,2}ing")
        void copy(byte[] value) {}
    }

    @Test
    void patternsAreListsOnTheAnnotationAndABlankOverrideUnsetsOne() {
        check(runner.withBean(Annotated.class), TypedSettingsTests::assertListsApply);
        check(
                runner.withBean(Annotated.class).withPropertyValues("twin-kafka.routes.r.sync-groups="),
                route -> assertThat(route.syncGroups()).isNull());
    }

    @Test
    void patternIsAListInAnAdapterFile(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(
                folder.resolve("adapter.yaml"),
                "consumer: [{topic-pattern: ['y{1,2}', 'x.a, x.b'], group: g, flow: f}]");
        check(
                runner.withPropertyValues("twin-kafka.flows.f.target-topic=t", "yaml.kafka.flow.adapter=file:" + file),
                route -> assertThat(topicsOf(route)).containsExactly("x.a", "yy"));
    }

    @Test
    void eachEntryNumbersAndNamesItsOwnCaptures() throws IOException {
        check(withYaml("""
                twin-kafka.routes.r:
                  topic-pattern: ['(?i)eu\\.(?<name>\\w+)\\.(\\d)', '(?<name>[a-z]+)-us-(\\d)']
                  target-topic: '{name}.{2}'
                """), route -> {
            assertThat(route.fixedTarget("EU.orders.1", "a")).isEqualTo("orders.1");
            assertThat(route.fixedTarget("bills-us-2", "a")).isEqualTo("bills.2");
            assertThat(route.source().topics().includes("bills-US-2")).isFalse();
        });
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
            twin-kafka.routes.r.target-topic: 2024.10 # the release ; r.target-topic is written ; '2024.10'
            twin-kafka.routes.r.topics: [2024, 007]        ; r.topics[1] is written      ; '007'
            twin-kafka.routes.r.dlq-topic: no              ; as false                    ; 'no'
            twin-kafka.routes.r.sync-groups: 12:30         ; as 750                      ; '12:30'
            twin-kafka.flows.f.target-key: &shared on      ; f.target-key                ; 'on'
            twin-kafka.instance-id: 0x1F                   ; instance-id                 ; '0x1F'
            twin-kafka.routes: {010: {topics: t}}          ; under twin-kafka.routes     ; '010'
            twin-kafka.clusters: {no: {kafka.bootstrap-servers: '127.0.0.1:1'}} ; under twin-kafka.clusters ; 'no'
            kafka.cluster.alias: 1.10                      ; kafka.cluster.alias         ; '1.10'
            spring.kafka.consumer.group-id: 1e3            ; group-id                    ; '1e3'
            secondary.kafka.ssl.key-password: 01234567     ; key-password                ; Put it in quotes.
            {app.a: 1.10, app.b: '${app.a}', twin-kafka.routes.r.group: 'g${app.b}'} ; app.a is written ; '1.10'
            """)
    void textThatYamlChangedFailsStartUp(String yaml, String problem, String fix) throws IOException {
        withYaml(yaml)
                .run(context -> assertThat(NestedExceptionUtils.getMostSpecificCause(context.getStartupFailure()))
                        .hasMessageContainingAll("without quotes", problem, fix)
                        .hasMessageNotContainingAny("1234567", "342391"));
    }

    @Test
    void placeholderOfAnAnnotationOrAnAdapterFileIsFollowed(@TempDir Path folder) throws IOException {
        Path adapter = Files.writeString(folder.resolve("a.yaml"), "consumer: [{topic: '${app.topic}', flow: f}]");
        ApplicationContextRunner changed = withYaml("app.topic: 2024.10");

        Stream.of(
                        changed.withBean(ByPlaceholder.class),
                        changed.withPropertyValues("yaml.kafka.flow.adapter=" + adapter.toUri()))
                .forEach(each -> each.run(
                        context -> assertThat(context).getFailure().hasMessageContainingAll("app.topic", "'2024.10'")));
    }

    static class ByPlaceholder {
        @BridgeListener(topics = "${app.topic}")
        void copy(String value) {}
    }

    @Test
    void textThatYamlLeavesAsItIsNeedsNoQuotes(@TempDir Path folder) throws IOException {
        Path adapter = Files.writeString(folder.resolve("a.yaml"), "consumer: [{topic: 2024.10, group: no, flow: f}]");
        check(withYaml("""
                kafka.create-topic: yes
                twin-kafka.routes:
                  7:
                    topics: [2024, 2024-10-01]
                    target-topic: '2024.10'
                    group: 1.5
                    trace.id.header: true
                    create-topics: no
                    max-poll-records: 1_000
                """), route -> {
            assertThat(route.source().topics().names()).containsExactly("2024", "2024-10-01");
            assertThat(route.fixedTarget("2024", "a")).isEqualTo("2024.10");
        });
        check(
                runner.withPropertyValues(
                        "yaml.kafka.flow.adapter=" + adapter.toUri(), "twin-kafka.flows.f.target-topic=t"),
                route -> assertThat(List.of(
                                route.source().topics().names().get(0),
                                route.source().group()))
                        .containsExactly("2024.10", "no"));
    }

    private static void assertListsApply(Route route) {
        assertThat(topicsOf(route)).containsExactly("x.a", "yy");
        assertThat(Stream.of("billing", "shipping", "other", "")
                        .filter(route.syncGroups().asMatchPredicate()))
                .containsExactly("billing", "shipping");
    }

    private static Stream<String> topicsOf(Route route) {
        return Stream.of("x.a", "x.cards", "x.audit", "yy", "yyy", "z")
                .filter(route.source().topics()::includes);
    }

    private static void check(ApplicationContextRunner runner, Consumer<Route> check) {
        runner.run(context -> assertThat(context.getBean(BridgeEngine.class).routes())
                .singleElement()
                .satisfies(check));
    }

    private ApplicationContextRunner withYaml(String yaml) throws IOException {
        return with(
                runner,
                new YamlPropertySourceLoader()
                        .load("yaml", new ByteArrayResource(yaml.getBytes(UTF_8)))
                        .get(0));
    }

    private static ApplicationContextRunner with(ApplicationContextRunner runner, PropertySource<?> source) {
        return runner.withInitializer(
                context -> context.getEnvironment().getPropertySources().addFirst(source));
    }
}
