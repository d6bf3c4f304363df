package dev.twinkafka.internal.provenance;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.HexFormat;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * An unbroken stretch of one source partition that was forwarded under one producer id and epoch, from sequence 0. It
 * stands in for the header that those copies lack. The stored form, version 1, is in docs/internals/formats.md.
 *
 * @param firstOffset the source offset of the record with sequence 0
 * @param targetEnd where the target ended before the run began
 */
public record ForwardedRun(Key key, Provenance.Log source, long firstOffset, long targetEnd) {

    /** The producer epoch of a new run. No broker hands it out, so it shows a run to a reader who may not read the topic. */
    public static final short EPOCH = Short.MAX_VALUE;

    private static final Pattern KEY = Pattern.compile("twin1 run ([\\w-]{22}) (\\d{1,9}) (\\d{1,18}) (\\d{1,5})");
    private static final Pattern VALUE =
            Pattern.compile("(\\p{XDigit}{16}) (\\p{XDigit}{16}) (\\p{XDigit}{16}) (\\d{1,9}) (\\d{1,18}) (\\d{1,18})");
    private static final int MAX_BYTES = 200;

    /** What a batch on the target shows of its run. */
    public record Key(Uuid topicId, int partition, long producerId, int epoch) {
        public byte[] format() {
            return ("twin1 run " + topicId + " " + partition + " " + producerId + " " + epoch).getBytes(US_ASCII);
        }

        /** Null for the key of anything else. */
        public static @Nullable Key parse(byte @Nullable [] key) {
            Matcher parts = match(KEY, key);
            return parts == null
                    ? null
                    : new Key(
                            Uuid.fromString(parts.group(1)),
                            Integer.parseInt(parts.group(2)),
                            Long.parseLong(parts.group(3)),
                            Integer.parseInt(parts.group(4)));
        }
    }

    public byte[] formatValue() {
        return String.format(
                        Locale.ROOT,
                        "%016x %016x %016x %d %d %d",
                        source.place().cluster(),
                        source.place().topic(),
                        source.topicId(),
                        source.partition(),
                        firstOffset,
                        targetEnd)
                .getBytes(US_ASCII);
    }

    /** Null for a deletion, or a value that is not a run. */
    public static @Nullable ForwardedRun parse(Key key, byte @Nullable [] value) {
        Matcher parts = match(VALUE, value);
        return parts == null
                ? null
                : new ForwardedRun(
                        key,
                        new Provenance.Log(
                                new TopicLocation(
                                        HexFormat.fromHexDigitsToLong(parts.group(1)),
                                        HexFormat.fromHexDigitsToLong(parts.group(2))),
                                HexFormat.fromHexDigitsToLong(parts.group(3)),
                                Integer.parseInt(parts.group(4))),
                        Long.parseLong(parts.group(5)),
                        Long.parseLong(parts.group(6)));
    }

    private static @Nullable Matcher match(Pattern pattern, byte @Nullable [] bytes) {
        Matcher parts = bytes == null || bytes.length > MAX_BYTES ? null : pattern.matcher(new String(bytes, US_ASCII));
        return parts != null && parts.matches() ? parts : null;
    }

    /** Gives a copy the header that it would have had, had it been copied as a record. */
    public void restoreHeader(ConsumerRecord<byte[], byte[]> copy, long sequence, TopicLocation place) {
        copy.headers()
                .remove(Provenance.HEADER)
                .add(
                        Provenance.HEADER,
                        Provenance.write(
                                null,
                                source,
                                firstOffset + sequence,
                                Provenance.flagsBesideRuns(false),
                                place,
                                copy.key(),
                                copy.value()));
    }
}
