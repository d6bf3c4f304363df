package dev.twinkafka.runner;

import org.jspecify.annotations.Nullable;
import org.springframework.boot.autoconfigure.AutoConfigurationImportFilter;
import org.springframework.boot.autoconfigure.AutoConfigurationMetadata;
import org.springframework.context.EnvironmentAware;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotatedTypeMetadata;
import org.springframework.util.StringUtils;

/** Keeps Spring Security off until {@code spring.security.user.password} is set. */
final class LoginSwitch
        implements org.springframework.context.annotation.Condition, AutoConfigurationImportFilter, EnvironmentAware {

    /** Matches while there is no password. */
    static final class Off implements org.springframework.context.annotation.Condition {
        @Override
        public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
            return !isOn(context.getEnvironment());
        }
    }

    private boolean on;

    static boolean isOn(Environment environment) {
        return StringUtils.hasText(environment.getProperty("spring.security.user.password"));
    }

    @Override
    public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
        return isOn(context.getEnvironment());
    }

    @Override
    public void setEnvironment(Environment environment) {
        on = isOn(environment);
    }

    @Override
    public boolean[] match(@Nullable String[] classes, AutoConfigurationMetadata metadata) {
        boolean[] kept = new boolean[classes.length];
        for (int i = 0; i < classes.length; i++) {
            kept[i] = on || !String.valueOf(classes[i]).startsWith("org.springframework.boot.security.");
        }
        return kept;
    }
}
