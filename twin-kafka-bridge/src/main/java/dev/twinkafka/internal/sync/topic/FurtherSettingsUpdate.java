package dev.twinkafka.internal.sync.topic;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.TopicSettings;
import dev.twinkafka.internal.problem.Problem;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What came of giving one target its further settings.
 *
 * @param settings the target's, afterwards
 * @param problem why the work is not done; a value that the target refuses is only noted
 */
public record FurtherSettingsUpdate(
        TopicSettings settings,
        List<String> notes,
        Set<Integer> shared,
        @Nullable Problem problem) {

    private static final Logger LOG = LoggerFactory.getLogger(TargetUpdate.class);

    public static FurtherSettingsUpdate apply(
            Cluster target, String topic, TopicSettings before, FurtherSettings wanted) {
        Set<String> keys = new TreeSet<>(wanted.changed().keySet());
        keys.addAll(wanted.removed());
        AdminCalls admin = target.writingAdmin();
        KafkaException together = keys.isEmpty() ? null : admin.alter(topic, wanted.changed(), wanted.removed());
        Map<String, String> values = new HashMap<>(before.values());
        List<String> notes = new ArrayList<>(wanted.notes());
        Set<Integer> shared = new HashSet<>(wanted.shared());
        for (String key : keys) {
            String value = wanted.changed().get(key);
            KafkaException failure = !isAboutAValue(together) || keys.size() == 1
                    ? together
                    : value == null
                            ? admin.alter(topic, Map.of(), Set.of(key))
                            : admin.alter(topic, Map.of(key, value));
            if (failure != null) {
                notes.add((value == null ? key + " still set" : "no " + key + "=" + value)
                        + ", since changing it was refused (" + target.describe(failure) + ")");
                // So that it is tried again, and not taken for someone's choice.
                Optional.ofNullable(before.own().get(key)).ifPresent(old -> shared.add(FurtherSettings.hash(key, old)));
            } else if (value != null) {
                LOG.info("Set {}={} of {} on the {} cluster, as on its source", key, value, topic, target.alias());
                values.put(key, value);
                shared.add(FurtherSettings.hash(key, value));
            }
        }
        Problem problem = together == null || isAboutAValue(together)
                ? null
                : Problem.outage(
                        target, "the settings of " + topic + " could not be changed: " + target.describe(together));
        return new FurtherSettingsUpdate(new TopicSettings(values, before.own()), notes, shared, problem);
    }

    private static boolean isAboutAValue(@Nullable KafkaException error) {
        return error instanceof InvalidConfigurationException
                        && !(error instanceof AuthorizationException)
                        && !(error instanceof AuthenticationException)
                || error instanceof PolicyViolationException
                || error instanceof InvalidRequestException;
    }
}
