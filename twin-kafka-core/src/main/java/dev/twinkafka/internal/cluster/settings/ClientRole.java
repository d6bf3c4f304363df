package dev.twinkafka.internal.cluster.settings;

import dev.twinkafka.internal.config.InvalidSettingException;
import java.util.Locale;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.ConfigDef;

/** The two kinds of client that a cluster has settings for. */
public enum ClientRole {
    PRODUCER,
    CONSUMER;

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** The error for something that needs this client where it is switched off. */
    public InvalidSettingException disabled(ClusterName clusterName, String need) {
        return InvalidSettingException.of(
                enabledKey(clusterName),
                false,
                need + " needs the " + clusterName.label() + " cluster's " + label(),
                "Set it to true, or use "
                        + (clusterName.isBuiltIn()
                                ? "the " + (clusterName.isPrimary() ? ClusterName.SECONDARY : ClusterName.PRIMARY)
                                : "another")
                        + " cluster.");
    }

    public ClientRole other() {
        return this == PRODUCER ? CONSUMER : PRODUCER;
    }

    public String enabledKey(ClusterName clusterName) {
        return clusterName.key("kafka." + label() + ".enabled");
    }

    /** The client file that is read, if it exists, where {@link #fileKey} is unset. */
    public String defaultFile(ClusterName clusterName) {
        return clusterName.defaultLocation("kafka-" + label() + ".properties");
    }

    public String fileKey(ClusterName clusterName) {
        return clusterName.key("kafka." + label() + ".properties");
    }

    public ConfigDef definition() {
        return this == PRODUCER ? ProducerConfig.configDef() : ConsumerConfig.configDef();
    }
}
