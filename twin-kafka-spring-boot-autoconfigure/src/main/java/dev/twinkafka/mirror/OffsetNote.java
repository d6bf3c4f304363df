package dev.twinkafka.mirror;

import dev.twinkafka.Internal;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * What a route stores beside each committed offset. The layout, version 1, is in docs/formats.md.
 *
 * @param era ties an exactly-once checkpoint to this offset; null where no checkpoint may outrank it
 * @param pairings what was decided for each target of this source topic
 */
@Internal
public record OffsetNote(Uuid topicId, @Nullable Long era, Map<String, Pairing> pairings) {

    /** What an offset committed by anything else says. */
    public static final OffsetNote NONE = new OffsetNote(Uuid.ZERO_UUID, null, Map.of());

    private static final String VERSION = "twin1";

    /** Half of what brokers accept by default. */
    private static final int MAX_LENGTH = 2048;

    /**
     * How a target stood to its source. It is stored so that a restart decides as before.
     *
     * @param samePartitions whether the two began with the same partition count
     * @param settings a hash of the source's followed settings when the target last had the same; 0 if never
     */
    @Internal
    public record Pairing(boolean samePartitions, int settings) {}

    public static OffsetNote parse(@Nullable String text) {
        String[] fields = text == null ? new String[0] : text.split(" ");
        if (fields.length < 3 || !fields[0].equals(VERSION)) {
            return NONE;
        }
        try {
            Map<String, Pairing> pairings = new TreeMap<>();
            for (int i = 3; i < fields.length; i++) {
                String[] parts = fields[i].split(":");
                pairings.put(parts[0], new Pairing(parts[1].equals("p"), Integer.parseUnsignedInt(parts[2], 16)));
            }
            return new OffsetNote(
                    Uuid.fromString(fields[1]),
                    fields[2].equals("-") ? null : Long.parseUnsignedLong(fields[2], 16),
                    pairings);
        } catch (IllegalArgumentException | IndexOutOfBoundsException damaged) {
            return NONE;
        }
    }

    public String format() {
        StringBuilder text =
                new StringBuilder(VERSION + " " + topicId + " " + (era == null ? "-" : Long.toHexString(era)));
        new TreeMap<>(pairings).forEach((target, pairing) -> {
            String entry =
                    " " + target + (pairing.samePartitions() ? ":p:" : ":k:") + Integer.toHexString(pairing.settings());
            if (text.length() + entry.length() <= MAX_LENGTH) {
                text.append(entry);
            }
        });
        return text.toString();
    }
}
