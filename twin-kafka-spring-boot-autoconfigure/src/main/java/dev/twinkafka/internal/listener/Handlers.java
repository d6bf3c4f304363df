package dev.twinkafka.internal.listener;

import dev.twinkafka.internal.route.RecordHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.scheduling.annotation.Async;
import org.springframework.util.ReflectionUtils;

/** Makes handlers of an application's methods and beans. */
public record Handlers(ConfigurableListableBeanFactory beans, Conversions conversions) {

    /** What to write instead, for every error that this class throws. */
    public static final String USAGE =
            "A handler takes the value (byte[], String, a Map or a JSON-mapped type), a ConsumerRecord or a Message, "
                    + "and @Header parameters. It returns a value, a ProducerRecord, a Message, a Collection, Optional or CompletionStage of them, or nothing.";

    /** @throws IllegalArgumentException saying why the method cannot be a handler */
    public RecordHandler ofMethod(Object bean, Method method) {
        Class<?> type = AopUtils.getTargetClass(bean);
        if (method.getReturnType() == void.class
                && (AnnotatedElementUtils.hasAnnotation(method, Async.class)
                        || AnnotatedElementUtils.hasAnnotation(type, Async.class))) {
            throw new IllegalArgumentException(
                    "it is @Async and returns nothing, so its record would be committed before it has run");
        }
        Method invocable;
        try {
            invocable = AopUtils.selectInvocableMethod(method, bean.getClass());
        } catch (IllegalStateException e) {
            throw new IllegalArgumentException("it cannot be called through the bean's proxy; make it public", e);
        }
        ReflectionUtils.makeAccessible(invocable);
        return new AdaptedHandler(
                Arguments.of(method, type, conversions),
                arguments -> invocable.invoke(bean, arguments),
                new Results(ResolvableType.forMethodReturnType(method, type), conversions));
    }

    /**
     * @param reference a bean that is a Function, Predicate or Consumer or has one public method; or {@code bean::method}
     * @throws IllegalArgumentException saying why it cannot be a handler
     */
    public RecordHandler ofBean(String reference) {
        String[] parts = reference.split("::", 2);
        if (!beans.containsBean(parts[0])) {
            throw new IllegalArgumentException("there is no bean named " + parts[0]);
        }
        Object bean = beans.getBean(parts[0]);
        RecordHandler function = parts.length == 1 ? ofFunction(parts[0], bean) : null;
        if (function != null) {
            return function;
        }
        List<Method> methods = Arrays.stream(ReflectionUtils.getUniqueDeclaredMethods(
                        AopUtils.getTargetClass(bean), ReflectionUtils.USER_DECLARED_METHODS))
                .filter(method -> parts.length == 2 ? method.getName().equals(parts[1]) : isCandidate(method))
                .toList();
        if (methods.size() != 1) {
            throw new IllegalArgumentException("the bean has " + methods.size()
                    + (parts.length == 2
                            ? " methods of that name"
                            : " public methods with parameters; name one as " + parts[0] + "::method"));
        }
        return ofMethod(bean, methods.get(0));
    }

    private static boolean isCandidate(Method method) {
        return Modifier.isPublic(method.getModifiers())
                && !Modifier.isStatic(method.getModifiers())
                && method.getParameterCount() > 0
                && !ReflectionUtils.isObjectMethod(method);
    }

    @SuppressWarnings("unchecked")
    private @Nullable RecordHandler ofFunction(String name, Object bean) {
        if (bean instanceof Function<?, ?> function) {
            ResolvableType type = typeOf(name, bean, Function.class);
            return adapt(
                    type,
                    arguments -> ((Function<@Nullable Object, @Nullable Object>) function).apply(arguments[0]),
                    type.getGeneric(1));
        }
        if (bean instanceof Predicate<?> predicate) {
            return adapt(
                    typeOf(name, bean, Predicate.class),
                    arguments -> ((Predicate<@Nullable Object>) predicate).test(arguments[0])
                            ? Results.UNCHANGED
                            : Optional.empty(),
                    ResolvableType.forClass(Boolean.class));
        }
        if (bean instanceof Consumer<?> consumer) {
            return adapt(
                    typeOf(name, bean, Consumer.class),
                    arguments -> {
                        ((Consumer<@Nullable Object>) consumer).accept(arguments[0]);
                        return null;
                    },
                    ResolvableType.forClass(Void.class));
        }
        return null;
    }

    private RecordHandler adapt(ResolvableType function, AdaptedHandler.Call call, ResolvableType result) {
        return new AdaptedHandler(
                Arguments.of(function.getGeneric(0), conversions), call, new Results(result, conversions));
    }

    /** A lambda's class has no generics, but the method that declares its bean does. */
    private ResolvableType typeOf(String name, Object bean, Class<?> function) {
        ResolvableType type =
                ResolvableType.forClass(AopUtils.getTargetClass(bean)).as(function);
        if (type.getGeneric(0).resolve() == null && beans.containsBeanDefinition(name)) {
            type = beans.getMergedBeanDefinition(name).getResolvableType().as(function);
        }
        if (type.getGeneric(0).resolve() == null) {
            throw new IllegalArgumentException(
                    "the type that the " + function.getSimpleName() + " takes is not declared");
        }
        return type;
    }
}
