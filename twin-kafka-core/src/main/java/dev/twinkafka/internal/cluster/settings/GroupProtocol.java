package dev.twinkafka.internal.cluster.settings;

import dev.twinkafka.internal.config.InvalidSettingException;
import dev.twinkafka.internal.support.KafkaLine;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides {@code group.protocol=auto} for one cluster. The cluster is asked once, so that a group's members agree. */
public final class GroupProtocol {

    static final String KEY = "group.protocol";

    private static final Logger LOG = LoggerFactory.getLogger(GroupProtocol.class);

    private static final String CLASSIC = "classic";

    private static final String CONSUMER = "consumer";

    private static final List<String> CLASSIC_ONLY =
            List.of("session.timeout.ms", "heartbeat.interval.ms", "partition.assignment.strategy");

    private final String alias;

    private final Callable<Integer> groupVersion;

    private final Function<Throwable, String> describe;

    private final Set<List<String>> warnedOf = ConcurrentHashMap.newKeySet();

    private @Nullable String decision;

    public GroupProtocol(String alias, Callable<Integer> groupVersion, Function<Throwable, String> describe) {
        this.alias = alias;
        this.groupVersion = groupVersion;
        this.describe = describe;
    }

    public static boolean isUndecided(Map<String, Object> settings) {
        return isAuto(settings.get(KEY));
    }

    static boolean isAuto(@Nullable Object value) {
        return is("auto", value);
    }

    public static boolean isClassic(Map<String, Object> settings) {
        return is(
                CLASSIC,
                settings.getOrDefault(
                        KEY, ConsumerConfig.configDef().defaultValues().get(KEY)));
    }

    public static void refuseConflict(Map<String, Object> settings, String client) {
        List<String> keys = classicKeys(settings);
        if (is(CONSUMER, settings.get(KEY)) && !keys.isEmpty()) {
            throw new InvalidSettingException(
                    client + " has " + KEY + "=consumer and " + String.join(", ", keys)
                            + ", which that protocol refuses.",
                    "Remove " + String.join(", ", keys) + ", or set " + KEY + " to auto or classic.");
        }
    }

    /** The settings with {@code auto} replaced by a protocol that Kafka knows. */
    public Map<String, Object> resolve(Map<String, Object> settings) {
        return resolve(settings, true);
    }

    /** @param mayAsk false for a cluster that nothing is to connect to, which gets the protocol that all have */
    public Map<String, Object> resolve(Map<String, Object> settings, boolean mayAsk) {
        Map<String, Object> resolved = new HashMap<>(settings);
        if (isAuto(settings.get(KEY))) {
            List<String> keys = classicKeys(settings);
            if (!keys.isEmpty() && warnedOf.add(keys)) {
                LOG.warn(
                        "Cluster '{}': group.protocol=auto uses the classic protocol because of {}, which the consumer protocol refuses",
                        alias,
                        String.join(", ", keys));
            }
            // In the client of Kafka 3, the consumer protocol is only a preview.
            resolved.put(KEY, mayAsk && keys.isEmpty() && KafkaLine.KAFKA_4 ? decide() : CLASSIC);
            if (isClassic(resolved)) {
                resolved.remove("group.remote.assignor");
            }
        }
        return resolved;
    }

    private synchronized String decide() {
        if (decision == null) {
            try {
                int version = groupVersion.call();
                decision = version >= 1 ? CONSUMER : CLASSIC;
                LOG.info(
                        "Cluster '{}': group.protocol=auto uses the {} protocol, since group.version is {}",
                        alias,
                        decision,
                        version);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                return CLASSIC;
            } catch (Exception e) {
                decision = CLASSIC;
                LOG.warn(
                        "Cluster '{}': group.protocol=auto uses the classic protocol, since the cluster did not say what it supports ({})",
                        alias,
                        describe.apply(e));
            }
        }
        return decision;
    }

    private static List<String> classicKeys(Map<String, Object> settings) {
        return CLASSIC_ONLY.stream().filter(settings::containsKey).toList();
    }

    private static boolean is(String protocol, @Nullable Object value) {
        return protocol.equalsIgnoreCase(String.valueOf(value).strip());
    }
}
