package dev.twinkafka.migrations;

import dev.twinkafka.migrations.services.Marking;
import dev.twinkafka.migrations.services.ServiceMain;
import dev.twinkafka.migrations.witness.Reader;
import dev.twinkafka.migrations.witness.Topics;
import dev.twinkafka.switchover.ListenerForm;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The estate that a seed draws.
 *
 * @param exactRoutes whether the routes have {@code delivery: exactly-once}
 * @param exactTotals whether Kafka Streams has {@code exactly_once_v2}
 */
record Draw(List<Service> services, boolean exactRoutes, boolean exactTotals) {

    /** It also reads the topics that get deleted. */
    static final String STOCK_READER = "shipping";

    static final int FORMS_IN_A_SERVICE = 4;

    /** @param old whether a cluster is too old for offsets in transactions, and for the new group protocols */
    static Draw of(long seed, boolean old, List<ListenerForm> required) {
        Random random = new Random(new SplittableRandom(seed).nextLong());
        boolean exactRoutes = random.nextBoolean() && !old;
        boolean exactTotals = exactRoutes || (random.nextBoolean() && !old);
        List<ListenerForm> forms = new ArrayList<>(List.of(ListenerForm.values()));
        // It would read only two of the partitions, and nothing would keep its offsets from expiring.
        forms.remove(ListenerForm.ASSIGNED_PARTITIONS);
        // With only the quiet partition it never acknowledges, and every move is rightly refused.
        forms.remove(ListenerForm.ACKNOWLEDGES_EVERY_SEVENTH);
        forms.removeIf(form -> required.contains(form) || (old && isTransactional(form)));
        Collections.shuffle(forms, random);
        // The first go to the service with one instance, as a static member must.
        if (forms.indexOf(ListenerForm.STATIC_MEMBER) >= FORMS_IN_A_SERVICE - required.size()) {
            forms.remove(ListenerForm.STATIC_MEMBER);
        }
        forms.addAll(0, required);
        Supplier<String> protocol = () -> random.nextBoolean() || old ? "classic" : "consumer";
        return new Draw(
                List.of(
                        listeners(STOCK_READER, 1, forms.subList(0, FORMS_IN_A_SERVICE), protocol, false),
                        listeners(
                                "billing",
                                2,
                                forms.subList(FORMS_IN_A_SERVICE, 2 * FORMS_IN_A_SERVICE),
                                protocol,
                                random.nextBoolean()),
                        cloudStream(1 + random.nextInt(2)),
                        streams(exactTotals)),
                exactRoutes,
                exactTotals);
    }

    private static boolean isTransactional(ListenerForm form) {
        return form.name().contains("TRANSACTION");
    }

    private static Service listeners(
            String name,
            int instances,
            List<ListenerForm> forms,
            Supplier<String> protocol,
            boolean writesInTransactions) {
        List<Reader> readers = new ArrayList<>();
        List<String> settings =
                new ArrayList<>(List.of("spring.kafka.consumer.value-deserializer=" + Marking.class.getName()));
        BiConsumer<ListenerForm, String> listen = (form, topic) -> {
            String chosen = protocol.get();
            String group = topic + "." + form + "." + chosen;
            readers.add(new Reader(
                    name,
                    group,
                    topic,
                    !form.isUnordered(),
                    isTransactional(form) ? Reader.Output.EXACTLY_ONCE : Reader.Output.NONE));
            settings.add("listener=" + String.join(" ", form.name(), group, topic, chosen));
        };
        forms.forEach(form -> listen.accept(form, Topics.ORDERS));
        if (name.equals(STOCK_READER)) {
            List.of(Topics.STOCK, Topics.PRICES).forEach(topic -> listen.accept(ListenerForm.DEFAULT, topic));
        }
        if (writesInTransactions || forms.stream().anyMatch(Draw::isTransactional)) {
            settings.add("spring.kafka.producer.transaction-id-prefix=" + name + "-${host}-");
            settings.add("spring.kafka.producer.properties.transaction.timeout.ms=10000");
        }
        return new Service(name, instances, ServiceMain.Kind.LISTENERS, readers, settings);
    }

    private static Service cloudStream(int concurrency) {
        String group = Topics.ORDERS + ".invoicing";
        Stream<String> ofBinder = Stream.of(
                "bindings.invoice-in-0.destination=" + Topics.ORDERS,
                "bindings.invoice-in-0.group=" + group,
                "bindings.invoice-in-0.consumer.concurrency=" + concurrency,
                "bindings.invoice-in-0.consumer.use-native-decoding=true",
                // By default it gives a record up after three attempts, as in an outage.
                "bindings.invoice-in-0.consumer.max-attempts=1000",
                "bindings.invoice-out-0.destination=" + Topics.RESULTS,
                "bindings.orders.destination=" + Topics.ORDERS,
                "output-bindings=orders",
                "kafka.bindings.invoice-in-0.consumer.configuration.value.deserializer=" + Marking.class.getName(),
                "kafka.bindings.invoice-in-0.consumer.configuration.session.timeout.ms=10000",
                "kafka.bindings.invoice-in-0.consumer.configuration.max.poll.records=50",
                "kafka.default.producer.sync=true");
        return new Service(
                "invoicing",
                1,
                ServiceMain.Kind.CLOUD_STREAM,
                List.of(new Reader("invoicing", group, Topics.ORDERS, true, Reader.Output.AT_LEAST_ONCE)),
                Stream.concat(
                                Stream.of("spring.cloud.function.definition=invoice"),
                                ofBinder.map(setting -> "spring.cloud.stream." + setting))
                        .toList());
    }

    private static Service streams(boolean exact) {
        return new Service(
                "reports",
                1,
                ServiceMain.Kind.STREAMS,
                List.of(),
                Stream.of(
                                "application-id=" + Topics.PREFIX + "reports",
                                "state-dir=${journals}/state",
                                "properties.processing.guarantee=" + (exact ? "exactly_once_v2" : "at_least_once"),
                                "properties.isolation.level=read_committed",
                                "properties.commit.interval.ms=1000",
                                "properties.session.timeout.ms=10000")
                        .map(setting -> "spring.kafka.streams." + setting)
                        .toList());
    }

    List<Reader> readers() {
        return services.stream().flatMap(service -> service.readers().stream()).toList();
    }

    @Override
    public String toString() {
        return "Routes " + (exactRoutes ? "exactly" : "at least") + " once, Kafka Streams "
                + (exactTotals ? "exactly" : "at least") + " once, and "
                + readers().stream()
                        .map(reader -> reader.service() + ": " + reader.group())
                        .toList();
    }
}
