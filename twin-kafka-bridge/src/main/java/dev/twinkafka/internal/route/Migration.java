package dev.twinkafka.internal.route;

import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a route does for a move between clusters, beside copying records and syncing groups.
 *
 * @param endMs records stamped this late are not copied
 * @param ignoreGroups groups that {@code status} need not wait for
 * @param topicSettings the settings to follow beside the usual ones, or {@link #ALL}; and after a minus, a regex for some to leave
 */
public record Migration(long endMs, @Nullable Pattern ignoreGroups, boolean syncAcls, Set<String> topicSettings) {

    public static final String ALL = "all";
    public static final Migration NONE = new Migration(Long.MAX_VALUE, null, false, Set.of());

    public boolean ignores(String group) {
        return ignoreGroups != null && ignoreGroups.matcher(group).matches();
    }

    public boolean follows(String setting) {
        return (topicSettings.contains(ALL) || topicSettings.contains(setting))
                && topicSettings.stream()
                        .noneMatch(entry -> entry.startsWith("-") && setting.matches(entry.substring(1)));
    }

    public boolean isPastEnd(long timestamp) {
        return timestamp >= endMs && endMs != Long.MAX_VALUE;
    }
}
