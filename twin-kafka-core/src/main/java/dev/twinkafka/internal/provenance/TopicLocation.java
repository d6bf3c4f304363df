package dev.twinkafka.internal.provenance;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.twinkafka.internal.cluster.Cluster;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import org.apache.kafka.common.KafkaException;

/** A topic on a cluster, as the two 64-bit hashes that provenance stores. */
public record TopicLocation(long cluster, long topic) {

    public static TopicLocation of(String clusterIdentity, String topic) {
        return new TopicLocation(hash(clusterIdentity), hash(topic));
    }

    public static TopicLocation of(Cluster cluster, String topic) {
        return new TopicLocation(hash(cluster), hash(topic));
    }

    /** @throws KafkaException if the cluster has yet to tell its identity */
    public static long hash(Cluster cluster) {
        return hash(cluster.identity()
                .orElseThrow(() -> new KafkaException("The " + cluster.alias() + " cluster has not told its id")));
    }

    /** The first eight bytes of the SHA-256 of the text. */
    public static long hash(String text) {
        try {
            return ByteBuffer.wrap(MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8)))
                    .getLong();
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every Java platform has SHA-256", e);
        }
    }

    /** What this place adds to the checksum of a copy that is written to it. */
    int checksumMask() {
        return Long.hashCode(cluster * 31 + topic);
    }
}
