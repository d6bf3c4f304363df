package dev.twinkafka.internal.listener;

import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;
import org.springframework.kafka.support.KafkaHeaders;
import org.springframework.messaging.Message;

/** The key and the value in a handler's argument or result, as the handler's own objects. */
record Parts(@Nullable Object key, @Nullable Object value) {

    static Parts of(@Nullable Object holder) {
        if (holder instanceof ConsumerRecord<?, ?> record) {
            return new Parts(record.key(), record.value());
        }
        if (holder instanceof ProducerRecord<?, ?> record) {
            return new Parts(record.key(), record.value());
        }
        if (holder instanceof Message<?> message) {
            return new Parts(message.getHeaders().get(KafkaHeaders.KEY), message.getPayload());
        }
        return new Parts(null, holder instanceof Optional<?> optional ? optional.orElse(null) : holder);
    }
}
