package dev.twinkafka.internal.batches;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.twinkafka.bridge.Rig;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicIdPartition;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The stock consumer is the judge of what a log holds. */
@Execution(ExecutionMode.CONCURRENT)
class BatchReaderTests {
    private static final List<String> CODECS = List.of("none", "gzip", "snappy", "lz4", "zstd");

    @RegisterExtension
    final Rig rig = new Rig();

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void batchesHoldWhatTheStockConsumerReadsAndOnlyWholeCommittedOnesArePlain(int seed) {
        Random random = new Random(seed);
        String topic = generate(random, seed > 1);
        NavigableMap<Long, String> stock = new TreeMap<>();
        List<Batch> batches = new ArrayList<>();
        // The log cleaner may run between two reads.
        await().until(() -> {
            stock.clear();
            stock.putAll(stock(topic));
            batches.clear();
            batches.addAll(fetchAll(topic, random));
            return stock.equals(stock(topic))
                    && (seed == 1
                            || batches.stream()
                                    .anyMatch(batch -> batch.count() < batch.nextOffset() - batch.baseOffset()));
        });

        assertThat(batches).allMatch(Batch::intact).anyMatch(Batch::plain).anyMatch(batch -> !batch.plain());
        Map<Long, String> decoded = new TreeMap<>();
        for (Batch batch : batches) {
            Map<Long, String> own = new TreeMap<>();
            if (!batch.records().firstBatch().isControlBatch()) {
                Batches.decode(batch).forEach(record -> own.put(record.offset(), Utils.utf8(record.value())));
            }
            decoded.putAll(own);
            if (batch.plain()) {
                assertThat(own)
                        .hasSize((int) (batch.nextOffset() - batch.baseOffset()))
                        .isEqualTo(stock.subMap(batch.baseOffset(), batch.nextOffset()));
            }
        }
        decoded.values().removeIf(value -> value.startsWith("aborted"));
        assertThat(decoded).isEqualTo(stock);
    }

    @ParameterizedTest
    @ValueSource(ints = {4, 5})
    void routeCopiesWhatTheStockConsumerReads(int seed) {
        String topic = generate(new Random(seed), false);

        Rig.App app = rig.start(".topics=~in", ".copy=batches");

        List<String> stock = List.copyOf(stock(topic).values());
        assertThat(rig.awaitValues(rig.b, topic, stock.size())).isEqualTo(stock);
        assertThat(app.verify(topic).intact()).isTrue();
    }

    private String generate(Random random, boolean compacted) {
        String topic = compacted
                ? rig.topic(rig.a, "in", 1, "cleanup.policy=compact", "segment.ms=1", "min.cleanable.dirty.ratio=0")
                : rig.topic(rig.a, "in", 1);
        List<Producer<byte[], byte[]>> plain = CODECS.stream()
                .map(codec -> rig.producer(
                        rig.a,
                        Map.of(
                                "compression.type",
                                codec,
                                "linger.ms",
                                10_000,
                                "enable.idempotence",
                                random.nextBoolean())))
                .toList();
        Producer<byte[], byte[]> transactional =
                rig.producer(rig.a, Map.of("transactional.id", rig.name("tx"), "compression.type", "lz4"));
        transactional.initTransactions();
        for (int batch = 0; batch < 30; batch++) {
            int kind = batch < 4 ? batch + 1 : random.nextInt(CODECS.size() + 2);
            Producer<byte[], byte[]> producer = kind < CODECS.size() && batch != 20 ? plain.get(kind) : transactional;
            boolean aborts = kind > CODECS.size();
            if (producer == transactional) {
                producer.beginTransaction();
            }
            for (int record = 10 + random.nextInt(30); record > 0; record--) {
                producer.send(Rig.record(
                        topic,
                        0,
                        "k" + (batch % 2 == 0 ? random.nextInt(200) : random.nextLong()),
                        (aborts ? "aborted " : "") + random.nextLong()));
            }
            producer.flush();
            if (producer == transactional) {
                (aborts ? (Runnable) producer::abortTransaction : (Runnable) producer::commitTransaction).run();
            }
        }
        AdminCalls admin = new AdminCalls(rig.a.admin());
        List<TopicPartition> partition = List.of(new TopicPartition(topic, 0));
        await().until(() -> admin.stableEnds(partition).get(partition.get(0))
                == admin.ends(partition).get(partition.get(0)).offset());
        return topic;
    }

    private NavigableMap<Long, String> stock(String topic) {
        NavigableMap<Long, String> values = new TreeMap<>();
        rig.read(rig.a, topic).forEach(record -> values.put(record.offset(), Rig.text(record.value())));
        return values;
    }

    /** In answers so small that most end in the middle of a batch. */
    private List<Batch> fetchAll(String topic, Random random) {
        Map.Entry<TopicIdPartition, Node> leader = new AdminCalls(rig.a.admin())
                .leaders(List.of(topic))
                .entrySet()
                .iterator()
                .next();
        List<Batch> all = new ArrayList<>();
        try (BatchReader reader = new BatchReader(
                Map.of("bootstrap.servers", rig.a.bootstrapServers()), "test", IsolationLevel.READ_COMMITTED)) {
            while (true) {
                Batch last = all.isEmpty() ? null : all.get(all.size() - 1);
                BatchReader.Position position = new BatchReader.Position(
                        leader.getKey(),
                        last == null ? 0 : last.nextOffset(),
                        last == null ? Optional.empty() : last.leaderEpoch());
                BatchReader.Fetched fetched = Rig.get(reader.fetch(
                                leader.getValue(),
                                List.of(position),
                                new BatchReader.Limits(1 << 20, 1 + random.nextInt(3_000), 0)))
                        .get(position);
                assertThat(fetched == null ? null : fetched.error()).isNull();
                if (fetched == null || fetched.batches().isEmpty()) {
                    return all;
                }
                all.addAll(fetched.batches());
            }
        }
    }
}
