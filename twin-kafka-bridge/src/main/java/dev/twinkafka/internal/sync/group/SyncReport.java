package dev.twinkafka.internal.sync.group;

import dev.twinkafka.mirror.GroupPosition;
import java.util.List;

/**
 * What a round of group sync came to.
 *
 * @param failures what kept it from some groups, which may therefore be missing from the positions
 * @param warnings entries of {@code sync-groups} that match no group
 */
public record SyncReport(List<GroupPosition> positions, List<String> failures, List<String> warnings) {

    public static final SyncReport NONE = new SyncReport(List.of(), List.of(), List.of());

    /** The same positions, of which none can be vouched for any longer. */
    public SyncReport outdated(String reason) {
        return new SyncReport(
                positions.stream()
                        .map(position -> position.notReadyBecause(reason))
                        .toList(),
                failures,
                warnings);
    }
}
