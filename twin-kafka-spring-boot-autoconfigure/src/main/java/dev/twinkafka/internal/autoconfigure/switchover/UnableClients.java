package dev.twinkafka.internal.autoconfigure.switchover;

import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.autoconfigure.cluster.ClusterBeans;
import dev.twinkafka.internal.autoconfigure.cluster.SpringInternals;
import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.factories.FollowingConsumerFactory;
import dev.twinkafka.internal.factories.FollowingProducerFactory;
import dev.twinkafka.internal.support.Printable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.producer.Producer;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.KafkaOperations;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.core.ProducerFactory;
import org.springframework.util.ClassUtils;

/** Finds the application's Kafka clients that would stay with the primary cluster. */
final class UnableClients {

    /**
     * A kind of bean that makes clients of its own.
     *
     * @param library a class without which the bean has nothing to do with Kafka
     */
    private record Kind(String type, String library, String why) {

        Kind(String type, String why) {
            this(type, type, why);
        }
    }

    private static final String STREAMS = "org.apache.kafka.streams.KafkaStreams";

    private static final String JOB_STATE = "it keeps one cluster's offsets in its job's state";
    private static final String PLAIN = "a plain Kafka client stays with the cluster that it was made for";

    private static final String BINDINGS = "org.springframework.cloud.stream.binding.BindingService";

    private static final List<Kind> KINDS = List.of(
            new Kind(
                    BINDINGS,
                    "org.springframework.cloud.stream.binder.reactorkafka.ReactorKafkaBinder",
                    "its reactive Kafka binder polls outside any listener container"),
            new Kind(STREAMS, "only a StreamsBuilderFactoryBean can build Kafka Streams again on the other cluster"),
            new Kind(
                    "org.springframework.kafka.core.ShareConsumerFactory",
                    "a share group has no offsets that could be synced"),
            new Kind(
                    "org.springframework.kafka.requestreply.ReplyingKafkaTemplate",
                    "its requests would time out while listeners are stopped"),
            new Kind(
                    "org.springframework.integration.kafka.inbound.KafkaMessageSource",
                    "it polls outside any listener container"),
            new Kind("org.springframework.batch.infrastructure.item.kafka.KafkaItemReader", JOB_STATE),
            // Its name before Spring Batch 6.
            new Kind("org.springframework.batch.item.kafka.KafkaItemReader", JOB_STATE),
            new Kind(
                    "org.apache.camel.component.kafka.KafkaComponent",
                    "Camel makes clients of its own, which stay with one cluster"),
            new Kind("reactor.kafka.sender.KafkaSender", PLAIN),
            new Kind("reactor.kafka.receiver.KafkaReceiver", PLAIN),
            new Kind(Producer.class.getName(), PLAIN),
            new Kind(Consumer.class.getName(), PLAIN));

    private UnableClients() {}

    /** @throws InvalidSettingException for the first bean of such a kind that has no cluster's qualifier */
    static void refuseKnownKinds(ConfigurableListableBeanFactory factory) {
        ClusterBeans beans = new ClusterBeans(factory);
        ClassLoader loader = factory.getBeanClassLoader();
        for (Kind kind : KINDS) {
            if (ClassUtils.isPresent(kind.library(), loader) && ClassUtils.isPresent(kind.type(), loader)) {
                for (String name : beans.names(ClusterName.PRIMARY, ClassUtils.resolveClassName(kind.type(), loader))) {
                    throw kind.type().equals(BINDINGS)
                            ? FollowingBeansPostProcessor.refusal(
                                    "Spring Cloud Stream",
                                    kind.why(),
                                    "Use spring-cloud-stream-binder-kafka, which runs reactive functions too, or unset twin-kafka.switchover.name.")
                            : FollowingBeansPostProcessor.refusal(name.replace("&", ""), kind.why());
                }
            }
        }
    }

    /**
     * The templates and factories that a bean has made for itself with the primary's address, each with its cure. It looks
     * one field deep, into the maps of a routing template, and at the beans that exist by now.
     */
    static List<String> insideBeans(ConfigurableListableBeanFactory factory, List<String> primary) {
        ClusterBeans beans = new ClusterBeans(factory);
        List<String> found = new ArrayList<>();
        for (String name : factory.getBeanDefinitionNames()) {
            Object bean = factory.getSingleton(name);
            Object target = bean == null ? null : requireNonNullElse(AopProxyUtils.getSingletonTarget(bean), bean);
            if (target != null && !target.getClass().getName().startsWith("dev.twinkafka.internal.")) {
                SpringInternals.heldBy(
                                target, List.of(KafkaOperations.class, ProducerFactory.class, ConsumerFactory.class))
                        .map(held -> held instanceof KafkaTemplate ? ClusterBeans.producersOf(held) : held)
                        .filter(held -> staysWith(primary, held)
                                && beans.clusterOf(name).isPrimary())
                        .findFirst()
                        .ifPresent(
                                held -> found.add(
                                        "The bean " + Printable.quoted(name)
                                                + " holds a Kafka template or factory that is no bean, and that would stay with the primary cluster. Make that a bean."));
            }
        }
        return found;
    }

    static boolean staysWith(List<String> primary, @Nullable Object factory) {
        return !(factory instanceof FollowingProducerFactory || factory instanceof FollowingConsumerFactory)
                && !Collections.disjoint(ClusterBeans.addressOf(factory), primary);
    }
}
