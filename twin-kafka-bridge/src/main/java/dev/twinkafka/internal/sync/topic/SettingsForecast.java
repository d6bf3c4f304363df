package dev.twinkafka.internal.sync.topic;

import dev.twinkafka.internal.checkpoint.OffsetNote;
import dev.twinkafka.internal.cluster.admin.TopicSettings;
import dev.twinkafka.internal.route.Migration;
import dev.twinkafka.internal.route.Route;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tells what a route would do about each setting in which a target differs from its source. It does no I/O. */
public final class SettingsForecast {

    public static final String COPIED = "copied";

    private SettingsForecast() {}

    /** For the usual settings, and those that were set on the source topic. */
    public static Map<String, String> of(
            Route route,
            TopicSettings source,
            FurtherSettings.Target target,
            boolean exists,
            OffsetNote.@Nullable Pairing pairing) {
        Migration wanted = route.migration();
        FurtherSettings further = FurtherSettings.of(wanted, source, target, pairing == null ? null : pairing.shared());
        FollowedSettings usual = FollowedSettings.of(source.values(), target.keysKept());
        boolean follows = !exists
                || (pairing != null && usual.on(target.settings().values()).fingerprint() == pairing.settings());
        Map<String, String> treatments = new TreeMap<>();
        Stream.concat(usual.values().keySet().stream(), source.own().keySet().stream())
                .filter(key -> !Objects.equals(
                        source.values().get(key), target.settings().values().get(key)))
                .filter(key -> source.own().containsKey(key)
                        || target.settings().values().containsKey(key))
                .forEach(key -> treatments.put(
                        key,
                        further.changed().containsKey(key)
                                        || (follows && usual.values().containsKey(key))
                                ? COPIED
                                : FurtherSettings.namesBrokers(key)
                                        ? "left out: it names brokers"
                                        : FurtherSettings.couldHarmCopies(
                                                        key, source.values().getOrDefault(key, ""), target.replicas())
                                                ? "held back: it could refuse or alter copies"
                                                : usual.values().containsKey(key) || wanted.follows(key)
                                                        ? "kept as it is on the target"
                                                        : "left out: not in topic-settings"));
        return treatments;
    }
}
