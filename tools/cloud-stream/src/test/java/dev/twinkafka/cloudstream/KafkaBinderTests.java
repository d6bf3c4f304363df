package dev.twinkafka.cloudstream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.twinkafka.test.LocalCluster;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.cloud.stream.binder.kafka.KafkaBindingRebalanceListener;
import org.springframework.cloud.stream.config.ListenerContainerCustomizer;
import org.springframework.cloud.stream.function.StreamBridge;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.kafka.support.KafkaHeaders;
import org.springframework.messaging.Message;
import org.springframework.messaging.support.MessageBuilder;
import org.springframework.util.Assert;

/** Cloud Stream's Kafka binder, against real brokers. */
class KafkaBinderTests {

    @RegisterExtension
    final Services services = new Services();

    /** A function that fails for each tenth order, and a batch consumer of its output. */
    static class Shop {
        final List<Integer> priced = new CopyOnWriteArrayList<>();
        final List<Integer> billed = new CopyOnWriteArrayList<>();
        final Set<String> customized = ConcurrentHashMap.newKeySet();

        @Bean
        Function<String, Message<String>> price() {
            return order -> {
                priced.add(Integer.valueOf(order));
                Assert.state(!order.endsWith("9"), "No price");
                return keyed(Integer.parseInt(order));
            };
        }

        @Bean
        Consumer<List<String>> bill() {
            return orders -> orders.forEach(order -> billed.add(Integer.valueOf(order)));
        }

        @Bean
        ListenerContainerCustomizer<AbstractMessageListenerContainer<?, ?>> customizer() {
            return (container, destination, group) -> customized.add(group);
        }
    }

    static class Seeking extends Shop {
        @Bean
        KafkaBindingRebalanceListener rewind() {
            return new KafkaBindingRebalanceListener() {
                @Override
                public void onPartitionsAssigned(
                        String binding,
                        org.apache.kafka.clients.consumer.Consumer<?, ?> consumer,
                        Collection<TopicPartition> partitions,
                        boolean initial) {
                    consumer.seekToBeginning(partitions);
                }
            };
        }
    }

    private static Message<String> keyed(int order) {
        return MessageBuilder.withPayload(Integer.toString(order))
                .setHeader(KafkaHeaders.KEY, ("k" + order % 4).getBytes(UTF_8))
                .build();
    }

    private static Map<Integer, List<Integer>> byKey(Stream<Integer> orders) {
        return orders.collect(Collectors.groupingBy(order -> order % 4));
    }

    private ConfigurableApplicationContext shop(Class<?> beans, String... more) {
        return services.member(
                beans,
                Stream.concat(
                                Stream.of(
                                        "spring.cloud.function.definition=price;bill",
                                        ".bindings.price-in-0.destination=~orders",
                                        ".bindings.price-in-0.group=~pricing",
                                        ".bindings.price-in-0.consumer.max-attempts=1",
                                        ".bindings.price-in-0.consumer.concurrency=2",
                                        ".kafka.bindings.price-in-0.consumer.enable-dlq=true",
                                        ".bindings.price-out-0.destination=~prices",
                                        ".bindings.bill-in-0.destination=~prices",
                                        ".bindings.bill-in-0.group=~billing",
                                        ".bindings.bill-in-0.consumer.batch-mode=true",
                                        ".kafka.binder.min-partition-count=2"),
                                Stream.of(more))
                        .toArray(String[]::new));
    }

    private void send(ConfigurableApplicationContext app, String topic, int order) {
        assertThat(app.getBean(StreamBridge.class).send(services.name(topic), keyed(order)))
                .isTrue();
    }

    /** The second binder has an environment of its own, and so no parent context. */
    @ParameterizedTest
    @CsvSource({
        ".kafka.binder.enable-observation=true,.default-binder=kafka,.kafka.binder.required-acks=1",
        ".binders.own.type=kafka,.default-binder=own,.binders.own.environment.spring.cloud.stream.kafka.binder.transaction.transaction-id-prefix=~tx-"
    })
    void eachRecordIsProcessedOnceAndInOrderThereAndBack(String first, String second, String third) {
        services.routes();
        ConfigurableApplicationContext app = shop(Shop.class, first, second, third);
        Shop shop = app.getBean(Shop.class);
        LocalCluster secondary = services.clusters.secondary();

        int sent = services.thereAndBack(
                app,
                order -> send(app, "~orders", order),
                () -> {
                    send(app, "~new", 1);
                    assertThat(secondary.awaitRecords(services.name("~new"), 1))
                            .singleElement()
                            .matches(Services::isOriginal);
                },
                shop.priced::size);

        List<Integer> good = IntStream.range(0, sent)
                .filter(order -> order % 10 != 9)
                .boxed()
                .toList();
        await().until(() -> shop.billed.size() >= good.size() && shop.priced.size() >= sent);
        assertThat(byKey(shop.priced.stream()))
                .isEqualTo(byKey(IntStream.range(0, sent).boxed()));
        assertThat(byKey(shop.billed.stream())).isEqualTo(byKey(good.stream()));
        assertThat(secondary.awaitRecords(services.name("error.~orders.~pricing"), sent - good.size()))
                .hasSize(sent - good.size())
                .anyMatch(Services::isOriginal)
                .anyMatch(record -> !Services.isOriginal(record));
        assertThat(secondary.awaitRecords(services.name("~prices"), good.size()))
                .hasSize(good.size())
                .anyMatch(Services::isOriginal);
        assertThat(shop.customized).containsExactlyInAnyOrder(services.name("~pricing"), services.name("~billing"));
    }

    @Test
    void provisioningHealthAndLagAreTheActiveClustersWhileTheOtherIsDead() {
        services.useOwnClusters();
        ConfigurableApplicationContext routes = services.routes();
        String[] settings = {".bindings.bill-in-0.consumer.auto-startup=false", ".kafka.binder.health-timeout=10"};
        ConfigurableApplicationContext app = shop(Shop.class, settings);
        assertThat(Services.health(app, "kafka")).isEqualTo("UP");
        assertThat(lag(app)).isZero();
        Services.move(app, "secondary");
        routes.close();
        services.clusters.primary().stop();

        send(app, "~orders", 1);
        await().until(() -> lag(app) == 1);
        assertThat(Services.health(app, "kafka")).isEqualTo("UP");
        app.close();

        ConfigurableApplicationContext next = shop(Shop.class, ".bindings.price-out-0.destination=~quotes");
        send(next, "~orders", 2);
        assertThat(services.clusters.secondary().awaitValues(services.name("~quotes"), 1))
                .containsExactly("2");
        await().until(() -> next.getBean(Shop.class).billed.equals(List.of(1)));
        assertThat(Services.health(next, "kafka")).isEqualTo("UP");
    }

    private double lag(ConfigurableApplicationContext app) {
        return app.getBean(MeterRegistry.class)
                .get("spring.cloud.stream.binder.kafka.offset")
                .tag("group", services.name("~billing"))
                .gauge()
                .value();
    }

    @Test
    void outputsCountBeforeTheirFirstRecordAndABinderOfAnotherClusterStays() {
        ConfigurableApplicationContext app = shop(
                Shop.class,
                ".binders.kafka.type=kafka",
                ".binders.far.type=kafka",
                ".binders.far.environment.spring.cloud.stream.kafka.binder.brokers="
                        + services.clusters.secondary().bootstrapServers(),
                ".bindings.bill-in-0.binder=far",
                ".bindings.bill-in-0.destination=~far",
                ".bindings.bill-in-0.group=");

        await().untilAsserted(() -> assertThat(
                        String.join(" ", Services.dryRun(app, "secondary").reasons()))
                .contains(services.name("~prices"), services.name("error.~orders.~pricing"))
                .doesNotContain(services.name("~far")));
        await().until(() -> {
            services.clusters.secondary().send(services.name("~far"), "7");
            return app.getBean(Shop.class).billed.contains(7);
        });
    }

    @ParameterizedTest
    @CsvSource({
        ".bindings.bill-in-0.group=,'bill-in-0',Set spring.cloud.stream.bindings.bill-in-0.group",
        ".kafka.bindings.bill-in-0.consumer.reset-offsets=true,bill-in-0,consumer.reset-offsets",
        ".pollable-source=poll,poll-in-0,polled consumer"
    })
    void whatCannotMoveExactlyFailsTheStartByName(String setting, String binding, String words) {
        assertThatThrownBy(() -> shop(Shop.class, setting))
                .rootCause()
                .hasMessageContainingAll("'" + binding + "' cannot follow", words);
    }

    @Test
    void rebalanceListenerThatSeeksFailsTheStart() {
        assertThatThrownBy(() -> shop(Seeking.class))
                .rootCause()
                .hasMessageContainingAll("-in-0' cannot follow", "Seeking$1 seeks");
    }
}
