package dev.twinkafka.internal.factories;

import dev.twinkafka.internal.cluster.settings.Addresses;
import dev.twinkafka.internal.cluster.settings.ClientRole;
import dev.twinkafka.internal.switchover.clients.FollowingClients;
import dev.twinkafka.internal.switchover.clients.FollowingConsumer;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.listener.KafkaMessageListenerContainer;

/** A consumer factory whose consumers are made for the active cluster. Its own settings stay the primary's. */
public final class FollowingConsumerFactory extends DefaultKafkaConsumerFactory<Object, Object> {

    private final FollowingClients clients;

    /** It takes the other factory's settings, listeners and post-processors. */
    public FollowingConsumerFactory(FollowingClients clients, DefaultKafkaConsumerFactory<Object, Object> like) {
        super(like.getConfigurationProperties());
        this.clients = clients;
        like.getListeners().forEach(this::addListener);
        like.getPostProcessors().forEach(this::addPostProcessor);
    }

    @Override
    protected Consumer<Object, Object> createKafkaConsumer(Map<String, Object> own) {
        if (!Addresses.in(own).equals(Addresses.in(getConfigurationProperties()))) {
            return super.createKafkaConsumer(own);
        }
        FollowingConsumer handler = clients.gate().whileListening(() -> {
            FollowingConsumer opening = new FollowingConsumer(
                    clients, Objects.toString(own.get(ConsumerConfig.GROUP_ID_CONFIG), ""), isCalledByAContainer());
            clients.opened(opening);
            return opening;
        });
        try {
            clients.noteSerializers(Stream.of(getKeyDeserializer(), getValueDeserializer()));
            Map<String, Object> settings = clients.settings(own, ClientRole.CONSUMER, handler.onStandby());
            return handler.wrap(super.createKafkaConsumer(
                    ((KafkaCluster) clients.cluster(handler.onStandby())).resolveGroupProtocol(settings)));
        } catch (RuntimeException | Error e) {
            clients.closed(handler);
            throw e;
        }
    }

    /** A factory is not told who asks it for a consumer. */
    private static boolean isCalledByAContainer() {
        return StackWalker.getInstance()
                .walk(frames -> frames.anyMatch(
                        frame -> frame.getClassName().startsWith(KafkaMessageListenerContainer.class.getName() + "$")));
    }
}
