package dev.twinkafka.internal.autoconfigure.route;

import dev.twinkafka.internal.autoconfigure.properties.KeyChecks;
import dev.twinkafka.internal.autoconfigure.properties.TwinKafkaProperties;
import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.settings.ClientRole;
import dev.twinkafka.internal.route.Migration;
import dev.twinkafka.internal.route.RegexList;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.route.Start;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Checks the route keys that serve a move between clusters. */
final class MigrationKeys {

    private MigrationKeys() {}

    static Migration read(KeyChecks checks, TwinKafkaProperties.RouteKeys keys, Start start) {
        Set<String> settings = new TreeSet<>();
        for (String given : keys.topicSettings()) {
            String name = checks.text("topic-settings", given);
            if (name != null && name.startsWith("-")) {
                checks.regexes("topic-settings", List.of(name.substring(1)));
                settings.add(name);
                continue;
            }
            if (name != null
                    && !name.equalsIgnoreCase(Migration.ALL)
                    && !name.matches("[a-z0-9]+(\\.[a-z0-9]+)+|preallocate")) {
                throw checks.wrong(
                        "topic-settings",
                        name,
                        "it is not the name of a topic setting",
                        "Set it to all, or to names such as compression.type.");
            }
            Optional.ofNullable(name).ifPresent(present -> settings.add(present.toLowerCase(Locale.ROOT)));
        }
        return new Migration(
                end(checks, keys, start),
                RegexList.anyOf(checks.regexes("ignore-groups", keys.ignoreGroups())),
                keys.syncAcls(),
                settings);
    }

    private static long end(KeyChecks checks, TwinKafkaProperties.RouteKeys keys, Start start) {
        String text = checks.text("end", keys.end());
        try {
            Instant end = text == null ? null : OffsetDateTime.parse(text).toInstant();
            if (end != null && !start.fromEnd() && !end.isAfter(start.instant())) {
                throw checks.wrong(
                        "end",
                        text,
                        "it is not after the route's start, so nothing would be copied",
                        "Set it to a later instant.");
            }
            return end == null ? Long.MAX_VALUE : end.toEpochMilli();
        } catch (DateTimeParseException | ArithmeticException e) {
            throw checks.wrong(
                    "end",
                    text,
                    "it is not an instant with its time zone",
                    "Set it to an instant such as 2026-01-31T08:00:00Z.");
        }
    }

    /** Both features name each topic's one target before any record is seen, and read the target's control topic. */
    static void requireFit(KeyChecks checks, Route route, Cluster target) {
        Map<String, String> used = new TreeMap<>();
        if (route.source().start().afterMirrorMaker()) {
            used.put("start", "mirror-maker");
        }
        if (route.migration().syncAcls()) {
            used.put("sync-acls", "true");
        }
        used.forEach((key, value) -> {
            if (route.fixedDestination() == null) {
                throw checks.wrong(
                        key,
                        value,
                        "the route's records choose their own targets",
                        "Remove it, or use a target-topic that follows from the source topic alone.");
            }
            target.settings().require(ClientRole.CONSUMER, route.key(key) + "=" + value);
        });
    }
}
