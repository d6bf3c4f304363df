package dev.twinkafka.internal.autoconfigure.route;

import dev.twinkafka.internal.listener.BridgeListenerScanner;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.aot.hint.BindingReflectionHintsRegistrar;
import org.springframework.aot.hint.ExecutableMode;
import org.springframework.aot.hint.ReflectionHints;
import org.springframework.beans.factory.aot.BeanFactoryInitializationAotContribution;
import org.springframework.beans.factory.aot.BeanFactoryInitializationAotProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.ResolvableType;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Tells a native image of the application's handlers, and of the types that they read and write as JSON. */
final class BridgeHints implements BeanFactoryInitializationAotProcessor {

    private static final Pattern TASK = Pattern.compile("task://\\s*(\\S+)");

    private final BindingReflectionHintsRegistrar payloads = new BindingReflectionHintsRegistrar();

    @Override
    public BeanFactoryInitializationAotContribution processAheadOfTime(ConfigurableListableBeanFactory beans) {
        return (generation, code) ->
                register(beans, generation.getRuntimeHints().reflection());
    }

    void register(ConfigurableListableBeanFactory beans, ReflectionHints hints) {
        for (String name : beans.getBeanDefinitionNames()) {
            Class<?> type = beans.getType(name, false);
            if (type != null) {
                BridgeListenerScanner.annotatedMethods(ClassUtils.getUserClass(type))
                        .keySet()
                        .forEach(method -> register(method, hints));
            }
        }
        handlerBeans(beans.getBean(Environment.class))
                .filter(beans::containsBeanDefinition)
                .forEach(name -> {
                    ResolvableType type = beans.getMergedBeanDefinition(name).getResolvableType();
                    Stream.of(Function.class, Predicate.class, Consumer.class)
                            .flatMap(function -> Arrays.stream(type.as(function).getGenerics()))
                            .forEach(payload -> payloads.registerReflectionHints(hints, payload.getType()));
                    Arrays.stream(ReflectionUtils.getUniqueDeclaredMethods(
                                    type.toClass(), ReflectionUtils.USER_DECLARED_METHODS))
                            .forEach(method -> register(method, hints));
                });
    }

    private void register(Method method, ReflectionHints hints) {
        hints.registerMethod(method, ExecutableMode.INVOKE);
        payloads.registerReflectionHints(hints, method.getGenericParameterTypes());
        payloads.registerReflectionHints(hints, method.getGenericReturnType());
    }

    /** Those that the configuration names at build time, as a {@code handler} or in a rule. */
    private static Stream<String> handlerBeans(Environment environment) {
        List<String> references = new ArrayList<>();
        Binder.get(environment)
                .bind("twin-kafka", Bindable.mapOf(String.class, String.class))
                .orElseGet(Map::of)
                .forEach((key, value) -> {
                    if (key.endsWith(".handler")) {
                        references.add(value.strip());
                    }
                    TASK.matcher(value).results().forEach(task -> references.add(task.group(1)));
                });
        return references.stream().map(reference -> reference.split("::", 2)[0]);
    }
}
