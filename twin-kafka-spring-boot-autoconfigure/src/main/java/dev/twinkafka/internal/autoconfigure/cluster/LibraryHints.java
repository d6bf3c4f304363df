package dev.twinkafka.internal.autoconfigure.cluster;

import dev.twinkafka.bridge.RouteStatus;
import dev.twinkafka.internal.autoconfigure.properties.TwinKafkaProperties;
import dev.twinkafka.internal.operations.Aged;
import dev.twinkafka.internal.operations.MoveStatus;
import dev.twinkafka.internal.operations.OrderResult;
import dev.twinkafka.internal.operations.Overview;
import dev.twinkafka.internal.operations.RecordContent;
import dev.twinkafka.internal.operations.RoutePage;
import dev.twinkafka.switchover.Switchover;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.producer.Producer;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.BindingReflectionHintsRegistrar;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.ReflectionHints;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.boot.context.properties.bind.BindableRuntimeHintsRegistrar;
import org.springframework.boot.kafka.autoconfigure.KafkaProperties;

/** Tells a native image what the library itself reaches by reflection or loads by name. */
final class LibraryHints implements RuntimeHintsRegistrar {

    /** What Kafka builds by name for our clients, and what we call by name. */
    private static final List<String> BY_NAME = List.of(
            "dev.twinkafka.internal.cluster.client.ClusterIdReporter",
            "dev.twinkafka.internal.factories.RetiredReporter",
            "dev.twinkafka.internal.path.intake.PinnedAssignor",
            "dev.twinkafka.internal.log.PollBudget$BoundedDeserializer",
            "org.apache.kafka.clients.consumer.CooperativeStickyAssignor",
            "net.jpountz.lz4.LZ4Factory");

    @Override
    public void registerHints(RuntimeHints hints, @Nullable ClassLoader loader) {
        ReflectionHints reflection = hints.reflection();
        BindableRuntimeHintsRegistrar.forTypes(
                        TwinKafkaProperties.class,
                        TwinKafkaProperties.RouteKeys.class,
                        TwinKafkaProperties.FlowKeys.class,
                        KafkaProperties.class)
                .registerHints(hints);
        // The keys' records are also listed, to name unknown keys; the status is the endpoint's JSON.
        new BindingReflectionHintsRegistrar()
                .registerReflectionHints(
                        reflection,
                        TwinKafkaProperties.class,
                        RouteStatus.class,
                        Switchover.Status.class,
                        Switchover.Result.class,
                        Overview.class,
                        RoutePage.class,
                        MoveStatus.class,
                        Aged.class,
                        OrderResult.class,
                        RecordContent.class);
        BY_NAME.forEach(name -> reflection.registerTypeIfPresent(
                loader, name, MemberCategory.INVOKE_PUBLIC_CONSTRUCTORS, MemberCategory.INVOKE_PUBLIC_METHODS));
        SpringInternals.OWNERS.forEach(name -> reflection.registerTypeIfPresent(
                loader, name, MemberCategory.ACCESS_DECLARED_FIELDS, MemberCategory.INVOKE_PUBLIC_METHODS));
        Stream.of(Producer.class, Consumer.class).forEach(hints.proxies()::registerJdkProxy);
        Stream.of(
                        "*kafka-producer.properties",
                        "*kafka-consumer.properties",
                        "*schema-registry.properties",
                        "META-INF/twin-kafka/console/*")
                .forEach(hints.resources()::registerPattern);
    }
}
