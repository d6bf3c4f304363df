package dev.twinkafka.internal.environment;

import java.time.Duration;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.beans.BeanUtils;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.kafka.config.AbstractKafkaListenerContainerFactory;
import org.springframework.kafka.core.KafkaAdmin;
import org.springframework.kafka.core.KafkaTemplate;

/**
 * The settings and setters that came with Spring Boot 4.1 and 4.2. The library is compiled against the newest, and reaches
 * them only through here.
 */
public final class BootVersions {

    private BootVersions() {}

    /** Applies the template settings that came with 4.1. */
    public static void applyNewerSettings(BootProperties settings, KafkaTemplate<?, ?> template) {
        settings.getIfKnown("closeTimeout", Duration.class).ifPresent(template::setCloseTimeout);
        settings.getIfKnown("allowNonTransactional", Boolean.class).ifPresent(template::setAllowNonTransactional);
    }

    /**
     * Since 4.2 the template and the listener may each have admin settings of their own. This returns the cluster's
     * properties with those in the place of its admin's; nothing if they have none.
     */
    public static Optional<BootProperties> withAdminOf(BootProperties templateOrListener, BootProperties cluster) {
        return templateOrListener.getIfKnown("admin", Object.class).map(own -> {
            BootProperties copy = BootProperties.defaults();
            copyWithSecurity(cluster, copy);
            copyWithSecurity(new BootProperties(own), copy.part("admin"));
            new BeanWrapperImpl(copy.bean()).setPropertyValue("admin.autoCreate", false);
            return copy;
        });
    }

    private static void copyWithSecurity(BootProperties from, BootProperties to) {
        BeanUtils.copyProperties(from.bean(), to.bean());
        Stream.of("ssl", "security")
                .forEach(name -> BeanUtils.copyProperties(
                        from.part(name).bean(), to.part(name).bean()));
        to.raw().putAll(from.raw());
    }

    /** Gives a container factory an admin, and returns false before 4.2, where only its containers take one. */
    public static boolean setAdmin(AbstractKafkaListenerContainerFactory<?, ?, ?> factory, KafkaAdmin admin) {
        BeanWrapper setters = new BeanWrapperImpl(factory);
        if (setters.isWritableProperty("kafkaAdmin")) {
            setters.setPropertyValue("kafkaAdmin", admin);
        }
        return setters.isWritableProperty("kafkaAdmin");
    }
}
