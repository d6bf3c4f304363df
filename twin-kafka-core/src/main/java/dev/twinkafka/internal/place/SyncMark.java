package dev.twinkafka.internal.place;

import dev.twinkafka.internal.cluster.admin.LogPosition;
import dev.twinkafka.internal.provenance.TopicPair;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.jspecify.annotations.Nullable;

/**
 * The metadata of a position that group sync wrote. The layout, version 1, is in docs/internals/formats.md.
 *
 * @param topicId the source topic's short id
 * @param origins the hashes of the clusters that the position came through, the last source last
 * @param passed for each source partition, the offset after the last of its records that lies behind the position
 */
public record SyncMark(long topicId, List<Long> origins, Map<Integer, Long> passed) {

    private static final String VERSION = "twin-sync1";

    /** Keeps the text within the 4,096 characters that brokers accept. */
    private static final int MAX_PASSED = 150;

    /** Null for a position that anything else committed, even if that kept the metadata. */
    public static @Nullable SyncMark of(@Nullable OffsetAndMetadata position) {
        String[] fields = position == null ? new String[0] : textOf(position).split(" ");
        if (position == null
                || fields.length < 4
                || !fields[0].equals(VERSION)
                || !fields[1].equals(Long.toString(position.offset()))) {
            return null;
        }
        try {
            Map<Integer, Long> passed = new HashMap<>();
            for (int i = 4; i < fields.length; i++) {
                String[] parts = fields[i].split(":");
                passed.put(Integer.valueOf(parts[0]), Long.valueOf(parts[1]));
            }
            List<Long> origins = Arrays.stream(fields[3].split(",", -1))
                    .map(hash -> Long.parseUnsignedLong(hash, 16))
                    .toList();
            return new SyncMark(Long.parseUnsignedLong(fields[2], 16), origins, passed);
        } catch (NumberFormatException | IndexOutOfBoundsException damaged) {
            return null;
        }
    }

    public OffsetAndMetadata at(LogPosition position) {
        long offset = position.offset();
        return position.withNote(VERSION + " " + offset + " " + Long.toHexString(topicId) + " "
                + origins.stream().map(Long::toHexString).collect(Collectors.joining(","))
                + new TreeMap<>(passed)
                        .entrySet().stream()
                                .limit(MAX_PASSED)
                                .map(each -> " " + each.getKey() + ":" + each.getValue())
                                .collect(Collectors.joining()));
    }

    public boolean lastCameFrom(long cluster) {
        return origins.get(origins.size() - 1) == cluster;
    }

    /** Whether the position was carried from that pair's source. */
    public boolean isFrom(TopicPair pair) {
        return lastCameFrom(pair.sourceLocation().cluster())
                && topicId == pair.source().shortId();
    }

    /** A position with both a mark and the application's metadata, which is never committed like this. */
    public static OffsetAndMetadata inFrontOf(String mark, OffsetAndMetadata position) {
        return LogPosition.of(position).withNote(mark + "\n" + position.metadata());
    }

    public static String textOf(OffsetAndMetadata position) {
        return position.metadata().split("\n", 2)[0];
    }

    /** The metadata that the application committed; empty if it gave none. */
    public static String ownMetadataOf(@Nullable OffsetAndMetadata position) {
        String all = position == null ? "" : position.metadata();
        int end = all.indexOf('\n');
        return !all.startsWith(VERSION + " ") ? all : end < 0 ? "" : all.substring(end + 1);
    }
}
