package dev.twinkafka.internal.switchover.clients;

import static java.util.Objects.requireNonNullElseGet;

import dev.twinkafka.internal.support.KafkaLine;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The result of one poll, which knows how far the container has gone through it and can end early. So a slow listener
 * rests after the record in hand, and nothing about its container has to be set differently.
 */
final class PolledRecords extends ConsumerRecords<Object, Object> {

    /** Follows the container's way through the records. */
    interface Taker {

        /** Returning false ends the poll before the next record. */
        boolean goesOn();

        void took(ConsumerRecord<Object, Object> record);
    }

    private final Taker taker;
    private final Map<TopicPartition, OffsetAndMetadata> next;

    private @Nullable Iterator<ConsumerRecord<Object, Object>> rest;

    private boolean sought;

    /** Kafka 3 has only this constructor. */
    @SuppressWarnings({"deprecation", "removal"})
    PolledRecords(ConsumerRecords<Object, Object> records, Taker taker) {
        super(byPartition(records));
        this.next = KafkaLine.nextOffsets(records);
        this.taker = taker;
    }

    static Map<TopicPartition, List<ConsumerRecord<Object, Object>>> byPartition(
            ConsumerRecords<Object, Object> records) {
        Map<TopicPartition, List<ConsumerRecord<Object, Object>>> all = new LinkedHashMap<>();
        records.partitions().forEach(partition -> all.put(partition, records.records(partition)));
        return all;
    }

    @Override
    public Map<TopicPartition, OffsetAndMetadata> nextOffsets() {
        return next;
    }

    /** Only the first is the container's own. An error handler that looks again must see every record. */
    @Override
    public Iterator<ConsumerRecord<Object, Object>> iterator() {
        if (rest != null) {
            return super.iterator();
        }
        Iterator<ConsumerRecord<Object, Object>> all = super.iterator();
        rest = all;
        return new Iterator<>() {

            private boolean promised;

            @Override
            public boolean hasNext() {
                promised = promised || (all.hasNext() && (sought || taker.goesOn()));
                return promised;
            }

            @Override
            public ConsumerRecord<Object, Object> next() {
                ConsumerRecord<Object, Object> record = all.next();
                promised = false;
                taker.took(record);
                return record;
            }
        };
    }

    /** Someone else has decided what is read next, so the poll is neither ended early nor given back. */
    void sought() {
        sought = true;
    }

    /** Has the consumer fetch again whatever the container has not taken. */
    void giveBack(Consumer<Object, Object> consumer) {
        if (!sought) {
            rest = requireNonNullElseGet(rest, super::iterator);
            Set<TopicPartition> seen = new HashSet<>();
            rest.forEachRemaining(record -> {
                TopicPartition partition = new TopicPartition(record.topic(), record.partition());
                if (seen.add(partition)) {
                    consumer.seek(partition, new OffsetAndMetadata(record.offset(), record.leaderEpoch(), ""));
                }
            });
        }
    }
}
