package dev.twinkafka.internal.listener;

import dev.twinkafka.cluster.Side;
import dev.twinkafka.internal.config.InvalidSettingException;
import dev.twinkafka.listener.BridgeListener;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.ObjectUtils;

/** Finds the {@link BridgeListener} methods among an application's beans. */
public final class BridgeListenerScanner {

    private static final Pattern GROUPED_KEY = Pattern.compile("^(schema)-|^(correlation|trace)-id-|^(traceparent)-");

    /**
     * One annotated method.
     *
     * @param settings its attributes that are set, under their route keys
     */
    public record Found(String id, String description, Object bean, Method method, Map<String, Object> settings) {}

    private BridgeListenerScanner() {}

    /** Looks at types, not instances, so that a lazy bean's bridge runs too. */
    public static List<Found> scan(ConfigurableListableBeanFactory beans) {
        List<Found> found = new ArrayList<>();
        for (String name : beans.getBeanNamesForType(Object.class, false, false)) {
            Object singleton = beans.containsSingleton(name) ? beans.getSingleton(name) : null;
            Class<?> type = singleton != null && !(singleton instanceof FactoryBean<?>)
                    ? AopUtils.getTargetClass(singleton)
                    : AutoProxyUtils.determineTargetClass(beans, name);
            if (type == null || ScopedProxyUtils.isScopedTarget(name)) {
                continue;
            }
            annotatedMethods(type).forEach((method, annotation) -> found.add(found(beans, name, method, annotation)));
        }
        return found;
    }

    public static Map<Method, BridgeListener> annotatedMethods(Class<?> type) {
        return isFramework(type)
                ? Map.of()
                : MethodIntrospector.selectMethods(type, (MethodIntrospector.MetadataLookup<BridgeListener>)
                        method -> AnnotatedElementUtils.findMergedAnnotation(method, BridgeListener.class));
    }

    private static boolean isFramework(Class<?> type) {
        return Stream.of("java.", "org.springframework.", "io.micrometer.", "io.opentelemetry.")
                .anyMatch(type.getName()::startsWith);
    }

    private static Found found(
            ConfigurableListableBeanFactory beans, String beanName, Method method, BridgeListener annotation) {
        Map<String, Object> settings = new LinkedHashMap<>();
        AnnotationUtils.getAnnotationAttributes(annotation).forEach((attribute, value) -> {
            if (!attribute.equals("id") && !ObjectUtils.isEmpty(value)) {
                settings.put(keyOf(attribute), value instanceof String[] list ? List.of(list) : value.toString());
            }
        });
        String id = annotation.id().isEmpty()
                ? dashed(beanName.substring(beanName.lastIndexOf('.') + 1) + "-" + method.getName())
                : annotation.id();
        String description =
                "@BridgeListener " + ClassUtils.getShortName(method.getDeclaringClass()) + "." + method.getName();
        if (annotation.from() != Side.PRIMARY && !annotation.fromCluster().isEmpty()) {
            throw new InvalidSettingException(description + " has both from and fromCluster.", "Keep one of the two.");
        }
        Map.of("from-cluster", "from", "to-cluster", "to")
                .forEach((attribute, key) ->
                        Optional.ofNullable(settings.remove(attribute)).ifPresent(name -> settings.put(key, name)));
        return new Found(id, description, beans.getBean(beanName), method, settings);
    }

    private static String keyOf(String attribute) {
        return GROUPED_KEY
                .matcher(dashed(attribute))
                .replaceFirst(group -> group.group().replace('-', '.'));
    }

    private static String dashed(String name) {
        return name.replaceAll("([a-z0-9])([A-Z])", "$1-$2")
                .replaceAll("[^A-Za-z0-9]+", "-")
                .toLowerCase(Locale.ROOT);
    }
}
