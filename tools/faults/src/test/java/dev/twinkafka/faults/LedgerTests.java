package dev.twinkafka.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.record.TimestampType;
import org.junit.jupiter.api.Test;

class LedgerTests {

    private final Samples samples = new Samples(7, 1_700_000_000_000L);

    private final Ledger ledger = new Ledger(Kind.EXACTLY_ONCE, samples);

    @Test
    void countsLostRepeatedAndReorderedRecords() {
        IntStream.of(0, 1, 1, 3, 2, 5).forEach(number -> ledger.add(copy(samples.at("t", 0, number), 0)));
        assertThat(ledger.counts(new int[] {7})).isEqualTo(new Counts(7, 2, 1, 0, 1));
    }

    @Test
    void allowsTheBridgesOwnHeaders() {
        ProducerRecord<byte[], byte[]> record = samples.at("t", 0, 0);
        record.headers().add("twin.anything", new byte[1]);
        ledger.add(copy(record, 0));
        assertThat(ledger.counts(new int[] {1})).isEqualTo(new Counts(1, 0, 0, 0, 0));
    }

    @Test
    void countsEveryKindOfAlteration() {
        ProducerRecord<byte[], byte[]> good = samples.at("t", 0, 0);
        byte[] other = new byte[99];
        List<ConsumerRecord<byte[], byte[]>> altered = List.of(
                copy(good, 1),
                copy(new ProducerRecord<>("t", 0, good.timestamp(), other, good.value(), good.headers()), 0),
                copy(new ProducerRecord<>("t", 0, good.timestamp(), good.key(), other, good.headers()), 0),
                copy(new ProducerRecord<>("t", 0, good.timestamp() + 1, good.key(), good.value(), good.headers()), 0),
                copy(new ProducerRecord<>("t", 0, good.timestamp(), good.key(), good.value()), 0));
        altered.forEach(ledger::add);
        good.headers().add("added", null);
        ledger.add(copy(good, 0));
        assertThat(ledger.counts(new int[] {1})).isEqualTo(new Counts(1, 1, 0, altered.size() + 1, 0));
    }

    private static ConsumerRecord<byte[], byte[]> copy(ProducerRecord<byte[], byte[]> record, int partition) {
        return new ConsumerRecord<>(
                "t",
                partition,
                0,
                record.timestamp(),
                TimestampType.CREATE_TIME,
                0,
                0,
                record.key(),
                record.value(),
                record.headers(),
                Optional.empty());
    }
}
