package dev.twinkafka.internal.autoconfigure.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.aot.hint.predicate.RuntimeHintsPredicates.proxies;
import static org.springframework.aot.hint.predicate.RuntimeHintsPredicates.reflection;
import static org.springframework.aot.hint.predicate.RuntimeHintsPredicates.resource;

import dev.twinkafka.internal.autoconfigure.properties.TwinKafkaProperties;
import dev.twinkafka.internal.cluster.client.ClusterIdReporter;
import dev.twinkafka.internal.log.PollBudget;
import dev.twinkafka.mirror.GroupPosition;
import java.util.List;
import org.apache.kafka.clients.producer.Producer;
import org.junit.jupiter.api.Test;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.beans.factory.aot.AotServices;
import org.springframework.boot.kafka.autoconfigure.KafkaProperties;
import org.springframework.kafka.core.KafkaAdmin;
import org.springframework.util.ClassUtils;

class LibraryHintsTests {

    @Test
    void propertiesClassesBuiltByNameAndSpringsFieldsAreReachable() {
        RuntimeHints hints = new RuntimeHints();

        AotServices.factories().load(RuntimeHintsRegistrar.class).stream()
                .filter(LibraryHints.class::isInstance)
                .forEach(registrar -> registrar.registerHints(hints, getClass().getClassLoader()));

        assertThat(List.of(
                        reflection()
                                .onConstructorInvocation(
                                        TwinKafkaProperties.RouteKeys.class.getDeclaredConstructors()[0]),
                        reflection()
                                .onConstructorInvocation(
                                        TwinKafkaProperties.SchemaKeys.class.getDeclaredConstructors()[0]),
                        reflection().onMethodInvocation(KafkaProperties.Producer.class, "setAcks"),
                        reflection().onMethodInvocation(GroupPosition.class, "ready"),
                        reflection()
                                .onConstructorInvocation(ClusterIdReporter.class.getConstructors()[0]),
                        reflection()
                                .onConstructorInvocation(
                                        PollBudget.BoundedDeserializer.class.getConstructors()[0]),
                        reflection().onFieldAccess(KafkaAdmin.class, "createOrModifyTopic"),
                        proxies().forInterfaces(Producer.class),
                        resource().forResource("data-lake-kafka-producer.properties")))
                .allMatch(hint -> hint.test(hints));
        assertThat(SpringInternals.OWNERS).allMatch(name -> ClassUtils.isPresent(name, null));
    }
}
