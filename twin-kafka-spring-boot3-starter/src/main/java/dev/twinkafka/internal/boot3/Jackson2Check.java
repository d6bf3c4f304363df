package dev.twinkafka.internal.boot3;

import dev.twinkafka.internal.config.InvalidSettingException;
import java.lang.reflect.AnnotatedElement;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ApplicationContext;
import org.springframework.util.ClassUtils;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.SerializationConfig;
import tools.jackson.databind.deser.BeanDeserializerBuilder;
import tools.jackson.databind.deser.ValueDeserializerModifier;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.ser.BeanPropertyWriter;
import tools.jackson.databind.ser.ValueSerializerModifier;

/**
 * Handlers and publishers map JSON with Jackson 3, and a Boot 3.5 application sets up Jackson 2. This refuses to map a
 * class where that set-up would be ignored, since the JSON would not be what the application expects.
 */
final class Jackson2Check {

    private static final String JACKSON_2 = "com.fasterxml.jackson.databind.";

    private Jackson2Check() {}

    @SuppressWarnings("serial")
    static JsonMapper mapperFor(ApplicationContext context) {
        Optional<String> setUp = settingIn(context).or(() -> mapperIn(context));
        SimpleModule module = new SimpleModule();
        module.setDeserializerModifier(new ValueDeserializerModifier() {
            @Override
            public BeanDeserializerBuilder updateBuilder(
                    DeserializationConfig config, BeanDescription.Supplier bean, BeanDeserializerBuilder builder) {
                check(bean.getBeanClass(), setUp);
                return builder;
            }
        });
        module.setSerializerModifier(new ValueSerializerModifier() {
            @Override
            public List<BeanPropertyWriter> changeProperties(
                    SerializationConfig config, BeanDescription.Supplier bean, List<BeanPropertyWriter> properties) {
                check(bean.getBeanClass(), setUp);
                return properties;
            }
        });
        return JsonMapper.builder().addModule(module).build();
    }

    private static Optional<String> settingIn(ApplicationContext context) {
        return Binder.get(context.getEnvironment())
                .bind("spring.jackson", Bindable.mapOf(String.class, Object.class))
                .orElse(Map.of())
                .keySet()
                .stream()
                .findFirst()
                .map(key -> "spring.jackson." + key);
    }

    private static Optional<String> mapperIn(ApplicationContext context) {
        return Stream.of(
                        JACKSON_2 + "ObjectMapper",
                        "org.springframework.boot.autoconfigure.jackson.Jackson2ObjectMapperBuilderCustomizer")
                .filter(type -> ClassUtils.isPresent(type, context.getClassLoader()))
                .flatMap(type -> Stream.of(context.getBeanNamesForType(
                        ClassUtils.resolveClassName(type, context.getClassLoader()), true, false)))
                .filter(name -> !List.of("jacksonObjectMapper", "standardJacksonObjectMapperBuilderCustomizer")
                        .contains(name))
                .findFirst()
                .map(name -> "the bean '" + name + "'");
    }

    private static void check(Class<?> type, Optional<String> setUp) {
        String refusal = "twin-kafka maps " + type.getName() + " with Jackson 3, which ";
        if (type.getName().startsWith(JACKSON_2)) {
            throw new InvalidSettingException(
                    refusal + "does not know that class.",
                    "Use the class of that name in tools.jackson.databind, or a Map.");
        }
        Stream.<Class<?>>iterate(type, each -> each != null, Class::getSuperclass)
                .flatMap(each -> Stream.<AnnotatedElement[]>of(
                        new AnnotatedElement[] {each}, each.getDeclaredFields(), each.getDeclaredMethods()))
                .flatMap(Stream::of)
                .flatMap(element -> Stream.of(element.getDeclaredAnnotations()))
                .map(annotation -> annotation.annotationType().getName())
                .filter(name -> name.startsWith(JACKSON_2))
                .findFirst()
                .or(() -> setUp)
                .ifPresent(ignored -> {
                    throw new InvalidSettingException(
                            refusal + "would ignore " + ignored + ".",
                            "Declare a tools.jackson.databind.json.JsonMapper bean that maps it as you want.");
                });
    }
}
