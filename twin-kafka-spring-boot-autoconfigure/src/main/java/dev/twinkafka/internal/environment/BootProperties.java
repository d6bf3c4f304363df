package dev.twinkafka.internal.environment;

import java.util.Map;
import java.util.Optional;
import org.springframework.beans.BeanUtils;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.BeanWrapperImpl;

/** Boot's {@code KafkaProperties} or a part of them, read by name since their package depends on the {@link BootLine}. */
public record BootProperties(Object bean) {

    static BootProperties defaults() {
        return new BootProperties(
                BeanUtils.instantiateClass(BootLine.CURRENT.types().properties()));
    }

    /** Empty if it is not set. A path that Boot does not have is an error. */
    public <T> Optional<T> get(String path, Class<T> type) {
        return Optional.ofNullable(new BeanWrapperImpl(bean).getPropertyValue(path))
                .map(type::cast);
    }

    /** For a setting that older versions of Boot lack. */
    <T> Optional<T> getIfKnown(String path, Class<T> type) {
        BeanWrapper getters = new BeanWrapperImpl(bean);
        return getters.isReadableProperty(path) ? get(path, type) : Optional.empty();
    }

    public BootProperties part(String path) {
        return new BootProperties(get(path, Object.class).orElseThrow());
    }

    public Optional<String> text(String path) {
        return get(path, String.class);
    }

    public boolean is(String path) {
        return get(path, Boolean.class).orElseThrow();
    }

    /** Kafka's own keys, under {@code properties}. */
    @SuppressWarnings("unchecked")
    Map<String, String> raw() {
        return get("properties", Map.class).orElseThrow();
    }
}
