package dev.twinkafka.shop;

import org.jspecify.annotations.Nullable;
import org.springframework.boot.autoconfigure.AutoConfigurationImportFilter;
import org.springframework.boot.autoconfigure.AutoConfigurationMetadata;
import org.springframework.context.EnvironmentAware;
import org.springframework.core.env.Environment;

/** Keeps Cloud Stream out of the programs that only share its jar. A service with a jar of its own does not need this. */
final class CloudStreamWhereUsed implements AutoConfigurationImportFilter, EnvironmentAware {

    private boolean used;

    @Override
    public void setEnvironment(Environment environment) {
        used = environment.containsProperty("spring.cloud.function.definition");
    }

    @Override
    public boolean[] match(@Nullable String[] configurations, AutoConfigurationMetadata metadata) {
        boolean[] wanted = new boolean[configurations.length];
        for (int i = 0; i < wanted.length; i++) {
            String name = configurations[i];
            wanted[i] =
                    used || name == null || !name.matches("org\\.springframework\\.(cloud|boot\\.integration)\\..*");
        }
        return wanted;
    }
}
