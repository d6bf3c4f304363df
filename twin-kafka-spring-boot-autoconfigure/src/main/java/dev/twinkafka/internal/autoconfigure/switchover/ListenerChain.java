package dev.twinkafka.internal.autoconfigure.switchover;

import dev.twinkafka.internal.autoconfigure.cluster.SpringInternals;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.kafka.listener.DelegatingMessageListener;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.listener.adapter.MessagingMessageListenerAdapter;

/** Looks through the adapters that Spring puts around a listener. */
final class ListenerChain {

    private ListenerChain() {}

    /** From the outermost adapter to the application's own object. */
    static Stream<Object> of(MessageListenerContainer container) {
        return Stream.iterate(
                        Optional.ofNullable(container.getContainerProperties().getMessageListener()),
                        Optional::isPresent,
                        listener -> listener.map(ListenerChain::inside))
                .flatMap(Optional::stream);
    }

    private static @Nullable Object inside(Object listener) {
        if (listener instanceof DelegatingMessageListener<?> delegating) {
            return delegating.getDelegate();
        }
        return listener instanceof MessagingMessageListenerAdapter ? SpringInternals.optional(listener, "bean") : null;
    }
}
