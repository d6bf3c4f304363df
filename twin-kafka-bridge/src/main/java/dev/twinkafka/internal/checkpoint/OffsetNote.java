package dev.twinkafka.internal.checkpoint;

import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.route.Route;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.Base64;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * What a route stores beside each committed offset. The layout is in docs/internals/formats.md. Version 2 is written so that a
 * reader of version 1 still finds all that it knows, since the two run side by side in a rolling upgrade.
 *
 * @param checkpointEpoch ties an exactly-once checkpoint to this offset; null where no checkpoint may outrank it
 * @param pairings what was decided for each target of this source topic
 * @param target the cluster that the offset is for; null in version 1, and until the target has first answered
 * @param replay whose offset this is, in a dead-letter topic
 * @param carried fingerprints of the synced groups' commits that the target already has
 * @param blockedAt the offset of the record that blocks the partition; -1 if none does
 * @param traits null in the notes of earlier releases
 */
public record OffsetNote(
        Uuid topicId,
        @Nullable Long checkpointEpoch,
        Map<String, Pairing> pairings,
        @Nullable TargetCluster target,
        @Nullable LastCopy lastCopy,
        @Nullable ReplayOwner replay,
        Set<Integer> carried,
        long blockedAt,
        CopyState state,
        @Nullable Traits traits) {

    /** What an offset committed by anything else says. */
    public static final OffsetNote NONE = new OffsetNote(Uuid.ZERO_UUID, null, Map.of());

    private static final String PREFIX = "twin1";

    /** To a reader of version 1 this begins one more target, whose further parts it ignores. */
    private static final String VERSION_2 = "__twin2";

    private static final String ABSENT = "-";

    /** For the pairings as version 1 has them. */
    private static final int MAX_PAIRINGS_LENGTH = 2048;

    /** What brokers accept by default. */
    private static final int MAX_LENGTH = 4096;

    /**
     * How a target stood to its source. It is stored so that a restart decides as before.
     *
     * @param samePartitions whether the two began with the same partition count
     * @param settings a hash of the source's followed settings when the target last had the same; 0 if never
     * @param targetId the target topic's short id; 0 where it is not known
     * @param shared a hash of each further setting that both last had; null until those were first copied
     */
    public record Pairing(
            boolean samePartitions,
            int settings,
            long targetId,
            @Nullable Set<Integer> shared) {
        public Pairing(boolean samePartitions, int settings, long targetId) {
            this(samePartitions, settings, targetId, null);
        }
    }

    /**
     * The route whose replays a group's offset counts.
     *
     * @param since where the offset stood before it was any one route's
     */
    public record ReplayOwner(String route, long since) {}

    /**
     * What a move must know of a route that is declared in another process.
     *
     * @param plain whether it copies every record to the partition of its own number, with its provenance
     * @param translates whether it translates schema ids
     */
    public record Traits(boolean plain, boolean translates) {

        public static Traits of(Route route) {
            return new Traits(
                    route.keepsRecordsInPlace(true)
                            && route.migration().endMs() == Long.MAX_VALUE
                            && route.writesProvenance(),
                    route.schema().translateValue() || route.schema().translateKey());
        }
    }

    public OffsetNote(Uuid topicId, @Nullable Long checkpointEpoch, Map<String, Pairing> pairings) {
        this(topicId, checkpointEpoch, pairings, null, null, null, Set.of(), -1, CopyState.UNKNOWN, null);
    }

    /** Whether the offset is known to be one in an earlier topic of that name. */
    public boolean predates(TopicInfo topic) {
        return topic.replaces(topicId) || RecordMark.REPLACED.equals(state.mark());
    }

    /** A route's offset as far as it counts in this topic; 0 if it has none there. */
    public static long copiedUpTo(@Nullable OffsetAndMetadata offset, TopicInfo topic) {
        return offset == null || parse(offset.metadata()).predates(topic) ? 0 : offset.offset();
    }

    /** For an offset in a dead-letter topic. */
    public static OffsetNote ofReplay(Uuid topicId, ReplayOwner owner) {
        return new OffsetNote(topicId, null, Map.of(), null, null, owner, Set.of(), -1, CopyState.UNKNOWN, null);
    }

    public static OffsetNote parse(@Nullable String text) {
        String[] fields = text == null ? new String[0] : text.split(" ");
        if (fields.length < 3 || !fields[0].equals(PREFIX)) {
            return NONE;
        }
        try {
            Map<String, Pairing> pairings = new TreeMap<>();
            String[] added = {};
            for (int i = 3; i < fields.length; i++) {
                String[] parts = fields[i].split(":");
                if (parts[0].equals(VERSION_2)) {
                    added = parts;
                } else {
                    pairings.put(
                            parts[0],
                            new Pairing(
                                    parts[1].equals("p"),
                                    Integer.parseUnsignedInt(parts[2], 16),
                                    parts.length > 3 ? hex(parts[3]) : 0,
                                    parts.length <= 4 ? null : parts[4].equals(ABSENT) ? Set.of() : unpack(parts[4])));
                }
            }
            return new OffsetNote(
                    Uuid.fromString(fields[1]),
                    fields[2].equals(ABSENT) ? null : hex(fields[2]),
                    pairings,
                    part(added, 3, values -> new TargetCluster(hex(values[0]), hex(values[1]))),
                    part(added, 4, LastCopy::parse),
                    part(added, 5, values -> new ReplayOwner(values[0], Long.parseLong(values[1]))),
                    requireNonNullElse(part(added, 6, values -> unpack(values[0])), Set.of()),
                    requireNonNullElse(part(added, 7, values -> Long.valueOf(values[0])), -1L),
                    new CopyState(
                            requireNonNullElse(part(added, 8, values -> Long.valueOf(values[0])), -1L),
                            part(
                                    added,
                                    9,
                                    values -> new CopyState.Gap(Long.parseLong(values[0]), Long.parseLong(values[1]))),
                            part(added, 10, OffsetNote::parseRefill),
                            part(added, 11, RecordMark::parse),
                            requireNonNullElse(
                                    part(
                                            added,
                                            13,
                                            values -> values[0].equals("n")
                                                    ? CopyState.Beyond.NOTHING
                                                    : CopyState.Beyond.DISREGARDED),
                                    CopyState.Beyond.UNKNOWN)),
                    part(added, 12, values -> new Traits(values[0].equals("1"), values[1].equals("1"))));
        } catch (IllegalArgumentException | IndexOutOfBoundsException damaged) {
            return NONE;
        }
    }

    public String format() {
        StringBuilder text = new StringBuilder(
                PREFIX + " " + topicId + " " + (checkpointEpoch == null ? ABSENT : Long.toHexString(checkpointEpoch)));
        String added = " " + VERSION_2 + ":k:0:"
                + (target == null ? ABSENT : Long.toHexString(target.id()) + "," + Long.toHexString(target.identity()))
                + ":"
                + (lastCopy == null ? ABSENT : lastCopy.format())
                + ":"
                + (replay == null ? ABSENT : replay.route() + "," + replay.since()) + ":";
        String last = lastParts();
        int plainLength = text.length();
        // Whatever the plain pairings leave free goes to their ids, and what is left then to the carried commits.
        int roomForIds = MAX_LENGTH - MAX_PAIRINGS_LENGTH - added.length() - ABSENT.length() - last.length();
        for (Map.Entry<String, Pairing> entry : new TreeMap<>(pairings).entrySet()) {
            Pairing pairing = entry.getValue();
            String plain = " " + entry.getKey() + (pairing.samePartitions() ? ":p:" : ":k:")
                    + Integer.toHexString(pairing.settings());
            Set<Integer> shared = pairing.shared();
            String id =
                    ":" + Long.toHexString(pairing.targetId()) + (shared == null ? "" : ":" + pack(shared, MAX_LENGTH));
            if (plainLength + plain.length() <= MAX_PAIRINGS_LENGTH) {
                plainLength += plain.length();
                roomForIds -= id.length();
                text.append(plain).append(roomForIds >= 0 ? id : "");
            }
        }
        text.append(added);
        return text.append(pack(carried, MAX_LENGTH - text.length() - last.length()))
                .append(last)
                .toString();
    }

    /** Those that are absent at the end are left off. */
    private String lastParts() {
        CopyState.Gap gap = state.gap();
        CopyState.Refill refill = state.refill();
        RecordMark mark = state.mark();
        String beyond = switch (state.beyond()) {
            case UNKNOWN -> ABSENT;
            case NOTHING -> "n";
            case DISREGARDED -> "d";
        };
        return (":" + (blockedAt < 0 ? ABSENT : blockedAt)
                        + ":" + (state.from() < 0 ? ABSENT : state.from())
                        + ":" + (gap == null ? ABSENT : gap.from() + "," + gap.to())
                        + ":" + (refill == null ? ABSENT : format(refill))
                        + ":" + (mark == null ? ABSENT : mark.format()) + ":"
                        + (traits == null ? ABSENT : (traits.plain() ? "1," : "0,") + (traits.translates() ? "1" : "0"))
                        + ":" + beyond)
                .replaceFirst("(:-)+$", "");
    }

    private static String format(CopyState.Refill refill) {
        Map<Long, Set<Integer>> byOffset = new TreeMap<>();
        refill.targets()
                .forEach((target, from) ->
                        byOffset.computeIfAbsent(from, key -> new HashSet<>()).add(target));
        StringBuilder text = new StringBuilder().append(refill.upTo());
        byOffset.forEach((from, targets) -> text.append("," + from + "," + pack(targets, MAX_LENGTH)));
        return text.toString();
    }

    private static CopyState.Refill parseRefill(String[] values) {
        Map<Integer, Long> targets = new HashMap<>();
        for (int i = 1; i < values.length; i += 2) {
            long from = Long.parseLong(values[i]);
            unpack(values[i + 1]).forEach(target -> targets.put(target, from));
        }
        return new CopyState.Refill(Long.parseLong(values[0]), targets);
    }

    /**
     * The short id of each target topic that the offset is for; 0 where that is not known.
     *
     * @param fixedTarget the route's one target for this topic, if it has one. Any others are then its earlier names
     */
    public Map<String, Long> targetIds(@Nullable String fixedTarget) {
        Map<String, Long> ids = new TreeMap<>();
        pairings.forEach((name, pairing) -> ids.put(name, pairing.targetId()));
        if (lastCopy != null) {
            ids.put(lastCopy.partition().topic(), lastCopy.topicId());
        }
        if (fixedTarget != null && ids.containsKey(fixedTarget)) {
            ids.keySet().retainAll(Set.of(fixedTarget));
        }
        return ids;
    }

    private static <T> @Nullable T part(String[] parts, int index, Function<String[], T> read) {
        return index >= parts.length || parts[index].equals(ABSENT) ? null : read.apply(parts[index].split(","));
    }

    private static long hex(String text) {
        return Long.parseUnsignedLong(text, 16);
    }

    private static String pack(Set<Integer> numbers, int maxLength) {
        ByteBuffer bytes =
                ByteBuffer.allocate(Math.min(numbers.size(), maxLength / 4 * 3 / Integer.BYTES) * Integer.BYTES);
        numbers.stream().sorted().limit(bytes.capacity() / Integer.BYTES).forEach(bytes::putInt);
        return bytes.capacity() == 0 ? ABSENT : Base64.getEncoder().encodeToString(bytes.array());
    }

    private static Set<Integer> unpack(String text) {
        IntBuffer numbers = ByteBuffer.wrap(Base64.getDecoder().decode(text)).asIntBuffer();
        return IntStream.range(0, numbers.limit()).mapToObj(numbers::get).collect(Collectors.toUnmodifiableSet());
    }
}
