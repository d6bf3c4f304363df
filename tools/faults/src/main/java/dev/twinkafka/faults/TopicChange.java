package dev.twinkafka.faults;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.faults.lab.Brokers;
import dev.twinkafka.faults.lab.Replicas;
import dev.twinkafka.faults.lab.Time;
import dev.twinkafka.internal.operations.RecordName;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;

/** What happens to a source topic while it is copied. Each returns the records that it may have destroyed unread. */
enum TopicChange {
    GROW {
        @Override
        Optional<Destroyed> make(ChangingTopics topics, Random random) {
            Feed feed = topics.plain();
            int count = feed.partitions() + ChangingTopics.FIRST_PARTITIONS;
            feed.holdDuring(count, () -> {
                Time.result(topics.source()
                        .admin()
                        .createPartitions(Map.of(
                                feed.topic(),
                                NewPartitions.increaseTo(
                                        count,
                                        Collections.nCopies(ChangingTopics.FIRST_PARTITIONS, ChangingTopics.REPLICAS))))
                        .all());
                topics.source().ends(Brokers.partitions(feed.topic(), count));
            });
            return Optional.empty();
        }
    },

    /** Half the time the new topic is filled past the old offsets, so that only its id tells it from the old one. */
    RECREATE {
        @Override
        Optional<Destroyed> make(ChangingTopics topics, Random random) {
            Feed feed = topics.plain();
            long end = Collections.max(topics.ends().values());
            int[] until = feed.holdDuring(ChangingTopics.FIRST_PARTITIONS, () -> {
                Time.result(topics.source()
                        .admin()
                        .deleteTopics(List.of(feed.topic()))
                        .all());
                topics.createPlain();
            });
            feed.write(random.nextBoolean() ? (int) end : 0);
            return Optional.of(new Destroyed(topics.copiedUpTo(), until));
        }
    },

    /** The leader takes writes alone and dies, and the replica that missed them is elected. */
    TRUNCATE {
        @Override
        Optional<Destroyed> make(ChangingTopics topics, Random random) {
            Feed feed = topics.plain();
            Brokers source = topics.source();
            Replicas replicas = new Replicas(source.admin());
            replicas.awaitInSync();
            int[] cut = new int[Samples.PARTITIONS];
            source.stop(ChangingTopics.REPLICAS.get(1));
            Time.pause(Fault.between(random, 1_000, 3_000));
            int[] until = feed.holdDuring(feed.partitions(), () -> {
                Map<TopicPartition, Long> before = topics.ends();
                source.kill(ChangingTopics.REPLICAS.get(0));
                source.launch(ChangingTopics.REPLICAS.get(1)).awaitReady();
                replicas.electUnclean(
                        Brokers.partitions(feed.topic(), feed.partitions()), ChangingTopics.REPLICAS.get(1));
                topics.ends()
                        .forEach((partition, end) ->
                                cut[partition.partition()] = (int) (requireNonNull(before.get(partition)) - end));
            });
            source.launch().awaitReady();
            replicas.awaitInSync();
            return Optional.of(new Destroyed(
                    IntStream.range(0, cut.length)
                            .map(partition -> until[partition] - cut[partition])
                            .toArray(),
                    until));
        }
    },

    /** As retention does. A route that misses records through it must say so. */
    DELETE_RECORDS {
        @Override
        Optional<Destroyed> make(ChangingTopics topics, Random random) {
            Feed feed = topics.plain();
            return Optional.of(new Destroyed(
                    topics.copiedUpTo(), feed.holdDuring(feed.partitions(), () -> topics.deleteBefore(topics.ends()))));
        }
    },

    /** Long enough for the cleaner to compact records that no route has read. */
    COMPACT_UNREAD {
        @Override
        Optional<Destroyed> make(ChangingTopics topics, Random random) {
            Time.pause(Fault.between(random, 8_000, 12_000));
            return Optional.empty();
        }
    },

    /** A record that the target refuses. Each route must show as blocked, and the operator then skips the record. */
    BLOCK_AND_SKIP {
        @Override
        Optional<Destroyed> make(ChangingTopics topics, Random random) {
            byte[] tooLarge = new byte[ChangingTopics.TARGET_LIMIT * 3 / 2];
            random.nextBytes(tooLarge);
            TopicPartition partition = new TopicPartition(
                    topics.plain().topic(), random.nextInt(topics.plain().partitions()));
            long offset;
            try (Producer<byte[], byte[]> producer =
                    Traffic.patientProducer(topics.source().direct())) {
                offset = Time.result(producer.send(new ProducerRecord<>(
                                partition.topic(),
                                partition.partition(),
                                new byte[0],
                                tooLarge,
                                List.<Header>of(new RecordHeader(Noise.HEADER, null)))))
                        .offset();
            }
            Kind.MIRRORS.forEach(
                    kind -> topics.skip(kind, new RecordName(partition.topic(), partition.partition(), offset)));
            // Otherwise verify would rightly miss it at the end.
            topics.deleteBefore(Map.of(partition, offset + 1));
            return Optional.empty();
        }
    };

    abstract Optional<Destroyed> make(ChangingTopics topics, Random random);
}
