package dev.twinkafka.faults;

import dev.twinkafka.faults.lab.Brokers;
import dev.twinkafka.faults.lab.Time;
import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.internal.operations.MoveStatus;
import dev.twinkafka.internal.operations.OrderResult;
import dev.twinkafka.internal.operations.Orders;
import dev.twinkafka.internal.operations.RecordName;
import dev.twinkafka.internal.operations.Verification;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.runtime.BridgeEngine;
import dev.twinkafka.internal.schema.Schemas;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.quota.ClientQuotaAlteration;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

/** The person on call. They have the bridges' configuration, and reach the clusters clear of the proxies. */
final class Operator implements AutoCloseable {
    private static final Duration ACKNOWLEDGEMENT = Duration.ofSeconds(3);
    private static final double QUOTA_BYTES = 100_000;

    private final ConfigurableApplicationContext context;
    private final Clusters clusters;
    private final List<Route> routes;

    Operator(List<String> settings) {
        this.context = new SpringApplicationBuilder(BridgeMain.class)
                .run(Stream.concat(
                                settings.stream(),
                                Stream.of("--twin-kafka.auto-startup=false", "--spring.main.banner-mode=off"))
                        .toArray(String[]::new));
        this.clusters = context.getBean(Clusters.class);
        this.routes = context.getBean(BridgeEngine.class).routes();
    }

    /** Gives an order, and later takes it back. */
    void order(Kind kind, Function<Orders, OrderResult> order, Duration length, Function<Orders, OrderResult> undo) {
        Route route = routeOf(kind);
        insist(route, order);
        Time.pause(length);
        insist(route, undo);
    }

    /** An order stands once it is written, whoever has acknowledged it. */
    private void insist(Route route, Function<Orders, OrderResult> order) {
        if (!Time.within(Trial.PATIENCE, () -> {
            try {
                order.apply(new Orders(route, clusters.primary(), "the suite", ACKNOWLEDGEMENT));
                return true;
            } catch (KafkaException sourceIsDown) {
                return false;
            }
        })) {
            throw new IllegalStateException("An order for " + route.id() + " cannot be given.");
        }
    }

    /** Has the brokers slow down every client that has no quota of its own. */
    void withQuota(Brokers brokers, String rate, Duration length) {
        ClientQuotaEntity everyone = new ClientQuotaEntity(Collections.singletonMap(ClientQuotaEntity.CLIENT_ID, null));
        for (Double bytes : Arrays.asList(QUOTA_BYTES, null)) {
            Time.result(brokers.admin()
                    .alterClientQuotas(List.of(
                            new ClientQuotaAlteration(everyone, List.of(new ClientQuotaAlteration.Op(rate, bytes)))))
                    .all());
            Time.pause(bytes == null ? Duration.ZERO : length);
        }
    }

    /** Replays the dead letters. Returns what the command said, unless it succeeded. */
    Optional<String> replay() {
        OrderResult result = new Orders(routeOf(Kind.TRANSFORMED), clusters.primary(), "the suite", Trial.PATIENCE)
                .replay(List.of(), false);
        return Optional.of("The replay failed: " + result.message())
                .filter(text -> result.verdict() != dev.twinkafka.internal.operations.Verdict.OK);
    }

    /** Skips the record that blocks a route. The network may fail the command, so it is given until the route is past. */
    void skip(Kind kind, RecordName record) {
        Route route = routeOf(kind);
        if (!Time.within(Trial.PATIENCE, () -> {
            Time.pause(Duration.ofMillis(250));
            new Orders(route, clusters.primary(), "the suite", Orders.TIMEOUT).skip(record, null, List.of(route));
            return clusters.primary()
                            .readingAdmin()
                            .groups()
                            .committed(route.source().group())
                            .getOrDefault(
                                    new TopicPartition(record.topic(), record.partition()), new OffsetAndMetadata(0))
                            .offset()
                    > record.offset();
        })) {
            throw new IllegalStateException(record + " cannot be skipped in " + route.id());
        }
    }

    boolean awaitNoLag(Kind kind) {
        return Time.within(Trial.PATIENCE, () -> status(kind).routes().stream().anyMatch(route -> route.lag() == 0));
    }

    /** Where the commands {@code verify} and {@code status} do not say what the checker knows. */
    List<String> disagreements(Kind kind, Counts counts, boolean withGaps) {
        List<String> found = new ArrayList<>();
        boolean whole = counts.lost() + counts.altered() == 0;
        Verification verification = Verification.of(List.of(routeOf(kind)), clusters, null);
        if (whole != (verification.verdict() == dev.twinkafka.internal.operations.Verdict.OK)) {
            found.add("verify disagrees about " + kind + ": " + verification + ".");
        }
        MoveStatus status = status(kind);
        boolean otherProblems = status.problems().stream()
                .anyMatch(problem -> !withGaps || !problem.contains("the source no longer has them"));
        if (whole
                && (!status.errors().isEmpty()
                        || otherProblems
                        || status.routes().get(0).lag() != 0)) {
            found.add("status disagrees about " + kind + ": " + status + ".");
        }
        return found;
    }

    private MoveStatus status(Kind kind) {
        return MoveStatus.of(List.of(routeOf(kind)), clusters, context.getBean(Schemas.class), Optional::empty);
    }

    private Route routeOf(Kind kind) {
        return routes.stream()
                .filter(route -> route.id().equals(kind.toString()))
                .findFirst()
                .orElseThrow();
    }

    @Override
    public void close() {
        context.close();
    }
}
