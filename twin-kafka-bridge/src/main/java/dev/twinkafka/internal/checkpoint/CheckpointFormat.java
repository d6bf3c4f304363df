package dev.twinkafka.internal.checkpoint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.cluster.admin.LogPosition;
import dev.twinkafka.internal.provenance.TopicLocation;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** The records of an exactly-once route's checkpoint topic. The layout is in docs/internals/formats.md. */
public final class CheckpointFormat {

    private static final String POSITION = "twin1 position ";

    private static final String CLAIM = "twin1 claim ";

    /** How far a partition is copied, as of the transaction that holds this. */
    public record Checkpoint(
            Uuid topicId,
            long checkpointEpoch,
            LogPosition position,
            @Nullable RecordMark mark) {}

    /** A producer's word that it may write for a partition. It stands until it is deleted. */
    public record Claim(TopicPartition partition, String transactionalId) {}

    private final String topic;

    private final String source;

    /** @param sourceIdentity keeps apart groups of one name on different source clusters */
    public CheckpointFormat(String topic, String sourceIdentity) {
        this.topic = topic;
        this.source = Long.toHexString(TopicLocation.hash(sourceIdentity)) + " ";
    }

    /** A name that is legal for a topic and as distinct as the group's. */
    public static String nameFor(String group) {
        String legal = group.replaceAll("[^a-zA-Z0-9._-]", "-");
        return legal.equals(group) && group.length() <= 150
                ? group
                : legal.substring(0, Math.min(150, legal.length())) + "-" + Long.toHexString(TopicLocation.hash(group));
    }

    public ProducerRecord<byte[], byte[]> position(TopicPartition partition, Checkpoint checkpoint) {
        // Version 2 is the fourth field, which a reader of version 1 ignores.
        Integer epoch = checkpoint.position().leaderEpoch();
        RecordMark mark = checkpoint.mark();
        String last = mark != null
                ? " " + requireNonNullElse(epoch, -1) + " " + mark.format()
                : epoch != null ? " " + epoch : "";
        return record(
                POSITION + name(partition),
                checkpoint.topicId() + " " + Long.toHexString(checkpoint.checkpointEpoch()) + " "
                        + checkpoint.position().offset() + last);
    }

    public ProducerRecord<byte[], byte[]> claim(Claim claim) {
        return record(CLAIM + name(claim.partition()) + " " + claim.transactionalId(), "");
    }

    public ProducerRecord<byte[], byte[]> deletion(Claim claim) {
        return record(CLAIM + name(claim.partition()) + " " + claim.transactionalId(), null);
    }

    /** Applies one record to the claims that stand. */
    public void readClaim(ConsumerRecord<byte[], byte[]> record, Set<Claim> claims) {
        String[] key = fields(record, CLAIM);
        if (key.length == 3) {
            Claim claim = new Claim(new TopicPartition(key[0], Integer.parseInt(key[1])), key[2]);
            if (record.value() == null) {
                claims.remove(claim);
            } else {
                claims.add(claim);
            }
        }
    }

    /** Applies one record to the latest checkpoints. */
    public void readPosition(ConsumerRecord<byte[], byte[]> record, Map<TopicPartition, Checkpoint> checkpoints) {
        String[] key = fields(record, POSITION);
        if (key.length != 2) {
            return;
        }
        TopicPartition partition = new TopicPartition(key[0], Integer.parseInt(key[1]));
        if (record.value() == null) {
            checkpoints.remove(partition);
            return;
        }
        String[] value = new String(record.value(), UTF_8).split(" ");
        try {
            checkpoints.put(
                    partition,
                    new Checkpoint(
                            Uuid.fromString(value[0]),
                            Long.parseUnsignedLong(value[1], 16),
                            new LogPosition(
                                    Long.parseLong(value[2]),
                                    value.length > 3 && !value[3].equals("-1") ? Integer.valueOf(value[3]) : null),
                            value.length > 4 ? RecordMark.parse(value[4].split(",")) : null));
        } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
            throw new KafkaException(
                    "The checkpoint at " + topic + "@" + record.offset()
                            + " is damaged. Delete that topic to resume from the source group's offsets.",
                    e);
        }
    }

    /** The key's fields after the source; none for a record of another kind or source. */
    private String[] fields(ConsumerRecord<byte[], byte[]> record, String kind) {
        String key = record.key() == null ? "" : new String(record.key(), UTF_8);
        if (key.matches("twin(?!1 )\\d+ .*")) {
            throw new KafkaException("The topic " + topic
                    + " holds checkpoints of a newer release of twin-kafka. Upgrade this instance.");
        }
        String[] fields = key.startsWith(kind + source)
                ? key.substring(kind.length() + source.length()).split(" ")
                : new String[0];
        return fields.length >= 2 && fields[1].matches("\\d{1,9}") ? fields : new String[0];
    }

    private String name(TopicPartition partition) {
        return source + partition.topic() + " " + partition.partition();
    }

    private ProducerRecord<byte[], byte[]> record(String key, @Nullable String value) {
        return new ProducerRecord<>(topic, 0, key.getBytes(UTF_8), value == null ? null : value.getBytes(UTF_8));
    }
}
