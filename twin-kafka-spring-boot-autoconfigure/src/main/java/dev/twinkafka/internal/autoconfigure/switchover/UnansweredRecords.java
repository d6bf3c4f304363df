package dev.twinkafka.internal.autoconfigure.switchover;

import dev.twinkafka.internal.autoconfigure.cluster.SpringInternals;
import dev.twinkafka.internal.switchover.clients.FollowingConsumer;
import java.util.List;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.kafka.listener.BatchInterceptor;
import org.springframework.kafka.listener.CompositeBatchInterceptor;
import org.springframework.kafka.listener.CompositeRecordInterceptor;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.listener.RecordInterceptor;
import org.springframework.kafka.listener.adapter.AbstractFilteringMessageListener;
import org.springframework.kafka.listener.adapter.RecordFilterStrategy;

/**
 * Tells a move of the records that a listener which acknowledges by hand will never answer for: those that are filtered
 * out, intercepted or failed. It only watches, and changes nothing that the container does.
 */
final class UnansweredRecords {

    private UnansweredRecords() {}

    /** Interceptors count from the container's next start, and filters at once. It may be called again. */
    @SuppressWarnings("unchecked")
    static void watch(MessageListenerContainer any) {
        AbstractMessageListenerContainer<Object, Object> container =
                (AbstractMessageListenerContainer<Object, Object>) any;
        if (!container.getContainerProperties().getAckMode().name().startsWith("MANUAL")) {
            return;
        }
        ListenerChain.of(container)
                .filter(AbstractFilteringMessageListener.class::isInstance)
                .forEach(adapter -> SpringInternals.replace(
                        adapter,
                        "recordFilterStrategy",
                        filter -> filter instanceof Filter
                                ? filter
                                : new Filter((RecordFilterStrategy<Object, Object>) filter)));
        // Their getters are not public in Spring Kafka 3.
        var ofRecords = (RecordInterceptor<Object, Object>) SpringInternals.fieldOrNull(container, "recordInterceptor");
        if (!(ofRecords instanceof Records)) {
            container.setRecordInterceptor(ofRecords == null ? new Records() : new Records(ofRecords));
        }
        var ofBatches = (BatchInterceptor<Object, Object>) SpringInternals.fieldOrNull(container, "batchInterceptor");
        if (!(ofBatches instanceof Batches)) {
            container.setBatchInterceptor(ofBatches == null ? new Batches() : new Batches(ofBatches));
        }
    }

    private record Filter(RecordFilterStrategy<Object, Object> own) implements RecordFilterStrategy<Object, Object> {

        @Override
        public boolean filter(ConsumerRecord<Object, Object> record) {
            boolean discarded = own.filter(record);
            if (discarded) {
                FollowingConsumer.excuse(record);
            }
            return discarded;
        }

        /** The acknowledgement of a batch covers its discarded records too. */
        @Override
        public List<ConsumerRecord<Object, Object>> filterBatch(List<ConsumerRecord<Object, Object>> records) {
            List<ConsumerRecord<Object, Object>> all = List.copyOf(records);
            List<ConsumerRecord<Object, Object>> left = own.filterBatch(records);
            if (left.isEmpty()) {
                all.forEach(FollowingConsumer::excuse);
            }
            return left;
        }

        @Override
        public boolean ignoreEmptyBatch() {
            return own.ignoreEmptyBatch();
        }
    }

    private static final class Records extends CompositeRecordInterceptor<Object, Object> {

        @SafeVarargs
        @SuppressWarnings("varargs")
        Records(RecordInterceptor<Object, Object>... own) {
            super(own);
        }

        @Override
        public @Nullable ConsumerRecord<Object, Object> intercept(
                ConsumerRecord<Object, Object> record, Consumer<Object, Object> consumer) {
            ConsumerRecord<Object, Object> passed = super.intercept(record, consumer);
            if (passed == null) {
                FollowingConsumer.excuse(record);
            }
            return passed;
        }

        @Override
        public void failure(
                ConsumerRecord<Object, Object> record, Exception exception, Consumer<Object, Object> consumer) {
            FollowingConsumer.excuse(record);
            super.failure(record, exception, consumer);
        }
    }

    private static final class Batches extends CompositeBatchInterceptor<Object, Object> {

        @SafeVarargs
        @SuppressWarnings("varargs")
        Batches(BatchInterceptor<Object, Object>... own) {
            super(own);
        }

        @Override
        public @Nullable ConsumerRecords<Object, Object> intercept(
                ConsumerRecords<Object, Object> records, Consumer<Object, Object> consumer) {
            ConsumerRecords<Object, Object> passed = super.intercept(records, consumer);
            if (passed != records) {
                records.forEach(record -> {
                    if (passed == null
                            || passed.records(new TopicPartition(record.topic(), record.partition())).stream()
                                    .noneMatch(left -> left.offset() >= record.offset())) {
                        FollowingConsumer.excuse(record);
                    }
                });
            }
            return passed;
        }

        @Override
        public void failure(
                ConsumerRecords<Object, Object> records, Exception exception, Consumer<Object, Object> consumer) {
            records.forEach(FollowingConsumer::excuse);
            super.failure(records, exception, consumer);
        }
    }
}
