package dev.twinkafka.internal.autoconfigure.cluster;

import dev.twinkafka.bridge.RouteStatus;
import dev.twinkafka.internal.autoconfigure.properties.TwinKafkaProperties;
import dev.twinkafka.internal.environment.BootLine;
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

    /** A named cluster's keys are only for IDEs, and name a class of Boot 4. */
    private static final Class<?>[] KEYS = Stream.of(TwinKafkaProperties.class.getDeclaredClasses())
            .filter(keys -> keys != TwinKafkaProperties.ClusterKeys.class)
            .toArray(Class<?>[]::new);

    /** Spring 7 gave it another name. */
    private static final MemberCategory DECLARED_FIELDS = MemberCategory.valueOf(
            BootLine.CURRENT.getClass().getName().equals(BootLine.BOOT_3)
                    ? "DECLARED_FIELDS"
                    : "ACCESS_DECLARED_FIELDS");

    @Override
    public void registerHints(RuntimeHints hints, @Nullable ClassLoader loader) {
        ReflectionHints reflection = hints.reflection();
        BootLine.Types boot = BootLine.CURRENT.types();
        BindableRuntimeHintsRegistrar.forTypes(boot.properties()).registerHints(hints);
        Stream.of(BootLine.CURRENT.getClass(), boot.listenerConfigurer())
                .forEach(type -> reflection.registerType(type, MemberCategory.INVOKE_DECLARED_CONSTRUCTORS));
        reflection.registerType(TwinKafkaProperties.class, MemberCategory.INVOKE_PUBLIC_METHODS);
        BindableRuntimeHintsRegistrar.forTypes(KEYS).registerHints(hints);
        // The keys' records are also listed, to name unknown keys; the status is the endpoint's JSON.
        new BindingReflectionHintsRegistrar().registerReflectionHints(reflection, KEYS);
        new BindingReflectionHintsRegistrar()
                .registerReflectionHints(
                        reflection,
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
        SpringInternals.OWNERS.forEach(name ->
                reflection.registerTypeIfPresent(loader, name, DECLARED_FIELDS, MemberCategory.INVOKE_PUBLIC_METHODS));
        Stream.of(Producer.class, Consumer.class).forEach(hints.proxies()::registerJdkProxy);
        Stream.of(
                        "*kafka-producer.properties",
                        "*kafka-consumer.properties",
                        "*schema-registry.properties",
                        "META-INF/twin-kafka/console/*")
                .forEach(hints.resources()::registerPattern);
    }
}
