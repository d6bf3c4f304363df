package dev.twinkafka.cloudstream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.twinkafka.test.LocalCluster;
import io.micrometer.core.instrument.MeterRegistry;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.state.QueryableStoreTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.cloud.stream.binder.kafka.streams.InteractiveQueryService;
import org.springframework.cloud.stream.binder.kafka.streams.KafkaStreamsRegistry;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.util.Assert;

/** Cloud Stream's Streams binder, with RocksDB, against real brokers. */
class StreamsBinderTests {

    @RegisterExtension
    final Services services = new Services();

    @TempDir
    Path state;

    static class Clicks {
        @Bean
        Function<KStream<String, Integer>, KStream<String, String>> count() {
            return clicks -> clicks.groupBy(
                            (key, click) -> "n" + click % 3, Grouped.with(Serdes.String(), Serdes.Integer()))
                    .count(Materialized.as("counts"))
                    .toStream()
                    .mapValues(String::valueOf);
        }

        /** Each odd number is unreadable, so that most moves find one in the last poll. */
        @Bean
        Serde<Integer> clickSerde() {
            return Serdes.serdeFrom((topic, click) -> click.toString().getBytes(UTF_8), (topic, bytes) -> {
                int click = Integer.parseInt(new String(bytes, UTF_8));
                Assert.state(click % 2 == 0, "Unreadable");
                return click;
            });
        }
    }

    private ConfigurableApplicationContext counter(String output) {
        return services.member(
                Clicks.class,
                "spring.cloud.function.definition=count",
                ".default-binder=",
                ".bindings.count-in-0.destination=~clicks",
                ".bindings.count-out-0.destination=" + output,
                ".kafka.streams.binder.application-id=~counter",
                ".kafka.streams.binder.deserialization-exception-handler=sendToDlq",
                "spring.kafka.consumer.properties.session.timeout.ms=6000",
                ".kafka.streams.binder.health-timeout=10",
                ".kafka.streams.binder.state-store-retry.max-attempts=0",
                ".kafka.streams.binder.configuration.commit.interval.ms=200",
                ".kafka.streams.binder.configuration.state.dir=" + state);
    }

    /** -1 while the store cannot be asked. */
    private static int total(ConfigurableApplicationContext app) {
        try {
            var counts = app.getBean(InteractiveQueryService.class)
                    .getQueryableStore("counts", QueryableStoreTypes.<String, Long>keyValueStore());
            return Stream.of("n0", "n1", "n2")
                    .map(counts::get)
                    .mapToInt(count -> count == null ? 0 : count.intValue())
                    .sum();
        } catch (IllegalStateException | InvalidStateStoreException notYet) {
            return -1;
        }
    }

    private static int readable(int sent) {
        return sent - sent / 2;
    }

    @Test
    void countsEndRightThereAndBackAndItStartsWhileTheOtherClusterIsDead() {
        services.useOwnClusters();
        LocalCluster primary = services.clusters.primary();
        LocalCluster secondary = services.clusters.secondary();
        String clicks = services.name("~clicks");
        services.topics(clicks);
        ConfigurableApplicationContext routes = services.routes();
        ConfigurableApplicationContext app = counter("~counts");
        await().until(() -> Services.health(app, "kstream").equals("UP"));

        int sent = services.thereAndBack(
                app,
                click -> primary.send(clicks, "k" + click % 4, Integer.toString(click)),
                () -> assertThat(app.getBean(KafkaStreamsRegistry.class).streamsBuilderFactoryBeans())
                        .hasSize(1),
                () -> total(app) * 2);

        Map<String, String> expected = IntStream.range(0, sent)
                .filter(click -> click % 2 == 0)
                .boxed()
                .collect(Collectors.groupingBy(
                        click -> "n" + click % 3,
                        Collectors.collectingAndThen(Collectors.counting(), String::valueOf)));
        await().untilAsserted(() -> assertThat(secondary.awaitRecords(services.name("~counts"), 1).stream()
                        .collect(Collectors.toMap(
                                ConsumerRecord::key, ConsumerRecord::value, (earlier, later) -> later)))
                .isEqualTo(expected));
        assertThat(secondary.awaitRecords(services.name("error.~clicks.~counter"), sent / 2))
                .hasSize(sent / 2)
                .anyMatch(Services::isOriginal);

        Services.move(app, "secondary");
        routes.close();
        primary.stop();
        await().until(() -> total(app) == readable(sent));
        assertThat(Services.health(app, "kstream")).isEqualTo("UP");
        await().until(
                        () ->
                                app
                                        .getBean(MeterRegistry.class)
                                        .find("kafka.stream.alive.stream.threads")
                                        .gauges()
                                        .stream()
                                        .map(gauge -> gauge.value())
                                        .toList(),
                        List.of(1.0)::equals);
        app.close();

        ConfigurableApplicationContext next = counter("~totals");
        secondary.send(clicks, "k0", "0");
        assertThat(secondary.awaitRecords(services.name("~totals"), 1, Duration.ofSeconds(90)))
                .extracting(ConsumerRecord::value)
                .containsExactly(String.valueOf(Integer.parseInt(expected.get("n0")) + 1));
        assertThat(total(next)).isEqualTo(readable(sent) + 1);
    }
}
