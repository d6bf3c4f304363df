package dev.twinkafka.internal.sync.topic;

import dev.twinkafka.internal.cluster.admin.TopicSettings;
import dev.twinkafka.internal.provenance.TopicLocation;
import dev.twinkafka.internal.route.Migration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.TopicConfig;
import org.jspecify.annotations.Nullable;

/**
 * What to do about the settings that {@code topic-settings} adds, for one pair of topics. Once both have shared a value,
 * the target follows only while it still has that value: anything else is someone's choice. It does no I/O.
 *
 * @param removed settings that the source no longer has
 * @param notes what stays different, and why
 * @param shared a hash of each setting that both have, or last had
 */
public record FurtherSettings(
        Map<String, String> changed, Set<String> removed, List<String> notes, Set<Integer> shared) {

    private static final Pattern NAMES_BROKERS =
            Pattern.compile(".*\\.throttled\\.replicas|confluent\\.placement\\..*");
    private static final Pattern ALTERS_COPIES =
            Pattern.compile("message\\.timestamp\\..*|message\\.format\\.version|confluent\\.(key|value)\\..*");

    /** A target that keeps more than its source may be meant to, so these follow only as they do without this feature. */
    private static final Pattern DELETES_RECORDS = Pattern.compile("retention\\..*|cleanup\\.policy");

    /** The target's side of the question. */
    public record Target(TopicSettings settings, int replicas, boolean keysKept) {}

    /** @param lastShared null the first time, when the source's values win */
    public static FurtherSettings of(
            Migration wanted, TopicSettings source, Target target, @Nullable Set<Integer> lastShared) {
        FurtherSettings result =
                new FurtherSettings(new TreeMap<>(), new TreeSet<>(), new ArrayList<>(), new HashSet<>());
        Set<String> keys = new TreeSet<>(source.own().keySet());
        keys.addAll(target.settings().own().keySet());
        keys.removeIf(key -> namesBrokers(key)
                || !wanted.follows(key)
                || (FollowedSettings.isUsual(key)
                        && (lastShared != null
                                || !target.keysKept()
                                || DELETES_RECORDS.matcher(key).matches())));
        keys.forEach(key -> result.decide(key, source.own().get(key), target, lastShared));
        wanted.topicSettings().stream()
                .filter(key -> !key.equals(Migration.ALL)
                        && !key.startsWith("-")
                        && !source.values().containsKey(key))
                .forEach(key -> result.notes.add("no " + key + ", since the source has no such setting"));
        return result;
    }

    private void decide(String key, @Nullable String value, Target target, @Nullable Set<Integer> lastShared) {
        String actual = target.settings().own().get(key);
        boolean targetAsShared = actual != null && lastShared != null && lastShared.contains(hash(key, actual));
        if (value == null) {
            if (targetAsShared) {
                removed.add(key);
            }
        } else if (value.equals(actual)) {
            shared.add(hash(key, value));
        } else if (couldHarmCopies(key, value, target.replicas())) {
            if (!value.equals(target.settings().values().get(key))) {
                notes.add(key + "=" + value + " held back, since it could refuse or alter copies");
            }
        } else if (lastShared == null || targetAsShared || (actual == null && !lastShared.contains(hash(key, value)))) {
            changed.put(key, value);
        } else {
            notes.add(key + "=" + target.settings().values().get(key) + ", not " + value);
            Set.of(hash(key, value)).stream().filter(lastShared::contains).forEach(shared::add);
        }
    }

    static boolean namesBrokers(String key) {
        return NAMES_BROKERS.matcher(key).matches();
    }

    static boolean couldHarmCopies(String key, String value, int replicas) {
        return key.equals(TopicConfig.MIN_IN_SYNC_REPLICAS_CONFIG)
                ? !value.matches("\\d{1,4}") || Integer.parseInt(value) > replicas
                : ALTERS_COPIES.matcher(key).matches();
    }

    /** Stable across runs and releases, since it is stored. */
    static int hash(String key, String value) {
        return (int) TopicLocation.hash(key + "=" + value);
    }
}
