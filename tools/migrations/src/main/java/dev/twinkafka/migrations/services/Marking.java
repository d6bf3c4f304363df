package dev.twinkafka.migrations.services;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.twinkafka.migrations.witness.Journal;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Deserializer;

/** Puts before a record's id whether it is a copy, which tells the witness the cluster that it was read on. */
public final class Marking implements Deserializer<String> {

    @Override
    public String deserialize(String topic, byte[] id) {
        return deserialize(topic, new RecordHeaders(), id);
    }

    @Override
    public String deserialize(String topic, Headers headers, byte[] id) {
        return Journal.markOf(headers) + " " + new String(id, UTF_8);
    }

    /** Notes such a value as processed, and returns its id. */
    public static String process(Journal journal, String group, String marked) {
        String[] words = marked.split(" ");
        journal.write(System.currentTimeMillis(), Journal.Kind.PROCESSED, group, words[1], words[0]);
        return words[1];
    }
}
