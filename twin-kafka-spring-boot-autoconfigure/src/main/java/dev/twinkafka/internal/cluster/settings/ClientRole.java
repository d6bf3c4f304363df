package dev.twinkafka.internal.cluster.settings;

import dev.twinkafka.cluster.Side;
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
    public InvalidSettingException disabled(Side side, String need) {
        return InvalidSettingException.of(
                enabledKey(side),
                false,
                need + " needs the " + side.label() + " cluster's " + label(),
                "Set it to true, or use the " + side.other().label() + " cluster.");
    }

    public ClientRole other() {
        return this == PRODUCER ? CONSUMER : PRODUCER;
    }

    String enabledKey(Side side) {
        return side.key("kafka." + label() + ".enabled");
    }

    String fileKey(Side side) {
        return side.key("kafka." + label() + ".properties");
    }

    ConfigDef definition() {
        return this == PRODUCER ? ProducerConfig.configDef() : ConsumerConfig.configDef();
    }
}
