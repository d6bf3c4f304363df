package dev.twinkafka.internal.operations;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.support.Printable;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/** A record's place, written {@code <topic>-<partition>@<offset>}. */
public record RecordName(String topic, int partition, long offset) {

    private static final Pattern FORM = Pattern.compile("([a-zA-Z0-9._-]{1,249})-(\\d{1,9})@(\\d{1,18})");

    /** @throws WrongRequestException if the text has another form */
    public static RecordName parse(String text) {
        Matcher parts = FORM.matcher(text.strip());
        if (!parts.matches()) {
            throw new WrongRequestException(Printable.quoted(text)
                    + " does not name a record. Write it as <topic>-<partition>@<offset>, such as orders-0@42.");
        }
        return new RecordName(parts.group(1), Integer.parseInt(parts.group(2)), Long.parseLong(parts.group(3)));
    }

    static RecordName of(ConsumerRecord<byte[], byte[]> record) {
        return new RecordName(record.topic(), record.partition(), record.offset());
    }

    TopicPartition topicPartition() {
        return new TopicPartition(topic, partition);
    }

    /** Its topic, which must be one that the route reads. */
    TopicInfo topicOf(Route route, Cluster source) {
        if (!route.source().topics().includes(topic)) {
            throw new WrongRequestException("Route " + route.id() + " does not read " + topic + ". It reads "
                    + route.source().topics() + ".");
        }
        return existingTopic(source);
    }

    TopicInfo existingTopic(Cluster cluster) {
        TopicInfo found = cluster.readingAdmin().describe(List.of(topic)).all().get(topic);
        if (found == null || partition >= found.partitionCount()) {
            throw new WrongRequestException(
                    topicPartition() + " does not exist on the " + cluster.alias() + " cluster.");
        }
        return found;
    }

    @Override
    public String toString() {
        return topic + "-" + partition + "@" + offset;
    }
}
