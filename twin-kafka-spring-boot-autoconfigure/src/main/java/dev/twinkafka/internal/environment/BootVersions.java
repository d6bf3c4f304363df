package dev.twinkafka.internal.environment;

import dev.twinkafka.internal.cluster.settings.ClientRole;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.beans.BeanUtils;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.boot.kafka.autoconfigure.KafkaProperties;
import org.springframework.kafka.config.AbstractKafkaListenerContainerFactory;
import org.springframework.kafka.core.KafkaAdmin;
import org.springframework.kafka.core.KafkaTemplate;

/**
 * All that differs between the supported lines of Spring Boot, 4.0 to 4.2. The library is compiled against the newest,
 * and reaches what the older ones lack only through here.
 */
public final class BootVersions {

    /** Boot's own order of health statuses, which 4.0 does not expose. */
    public static final List<String> STATUS_ORDER = List.of("DOWN", "OUT_OF_SERVICE", "UP", "UNKNOWN");

    private BootVersions() {}

    /** A client's settings. The builder that replaces these methods came with 4.2. */
    @SuppressWarnings("removal")
    static Map<String, Object> client(KafkaProperties properties, ClientRole role) {
        return role == ClientRole.PRODUCER
                ? properties.buildProducerProperties()
                : properties.buildConsumerProperties();
    }

    @SuppressWarnings("removal")
    static Map<String, Object> admin(KafkaProperties properties) {
        return properties.buildAdminProperties();
    }

    /** Applies the template settings that came with 4.1. */
    public static void applyNewerSettings(KafkaProperties.Template settings, KafkaTemplate<?, ?> template) {
        property(settings, "closeTimeout").map(Duration.class::cast).ifPresent(template::setCloseTimeout);
        property(settings, "allowNonTransactional")
                .map(Boolean.class::cast)
                .ifPresent(template::setAllowNonTransactional);
    }

    /**
     * Since 4.2 the template and the listener may each have admin settings of their own. This returns the cluster's
     * properties with those in the place of its admin's; nothing if they have none.
     */
    public static Optional<KafkaProperties> withAdminOf(Object templateOrListener, KafkaProperties cluster) {
        return property(templateOrListener, "admin").map(own -> {
            KafkaProperties copy = new KafkaProperties();
            copyWithSecurity(cluster, copy);
            copyWithSecurity(own, copy.getAdmin());
            copy.getAdmin().setAutoCreate(false);
            return copy;
        });
    }

    @SuppressWarnings("unchecked")
    private static void copyWithSecurity(Object from, Object to) {
        BeanUtils.copyProperties(from, to);
        Stream.of("ssl", "security")
                .forEach(name -> BeanUtils.copyProperties(
                        property(from, name).orElseThrow(), property(to, name).orElseThrow()));
        ((Map<String, String>) property(to, "properties").orElseThrow())
                .putAll((Map<String, String>) property(from, "properties").orElseThrow());
    }

    /** Gives a container factory an admin, and returns false before 4.2, where only its containers take one. */
    public static boolean setAdmin(AbstractKafkaListenerContainerFactory<?, ?, ?> factory, KafkaAdmin admin) {
        BeanWrapper setters = new BeanWrapperImpl(factory);
        if (setters.isWritableProperty("kafkaAdmin")) {
            setters.setPropertyValue("kafkaAdmin", admin);
        }
        return setters.isWritableProperty("kafkaAdmin");
    }

    private static Optional<Object> property(Object bean, String name) {
        BeanWrapper getters = new BeanWrapperImpl(bean);
        return getters.isReadableProperty(name)
                ? Optional.ofNullable(getters.getPropertyValue(name))
                : Optional.empty();
    }
}
