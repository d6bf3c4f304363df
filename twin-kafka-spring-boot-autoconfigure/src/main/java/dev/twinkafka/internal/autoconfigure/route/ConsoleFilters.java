package dev.twinkafka.internal.autoconfigure.route;

import dev.twinkafka.internal.actuate.BridgesEndpoint;
import dev.twinkafka.internal.actuate.ConsoleEndpoint;
import dev.twinkafka.internal.actuate.ConsoleGuard;
import dev.twinkafka.internal.actuate.ConsoleServletFilter;
import dev.twinkafka.internal.actuate.ConsoleWebFilter;
import dev.twinkafka.internal.actuate.SwitchoverEndpoint;
import java.util.stream.Stream;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.actuate.autoconfigure.endpoint.expose.EndpointExposure;
import org.springframework.boot.actuate.autoconfigure.web.ManagementContextConfiguration;
import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.actuate.endpoint.web.PathMappedEndpoints;
import org.springframework.boot.autoconfigure.condition.AnyNestedCondition;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.util.function.SingletonSupplier;

/** Puts the endpoints' guard where they are served, which may be a context of its own on the management port. */
@ManagementContextConfiguration(proxyBeanMethods = false)
@Conditional(ConsoleFilters.AnyIsExposed.class)
public final class ConsoleFilters {

    static final class AnyIsExposed extends AnyNestedCondition {

        AnyIsExposed() {
            super(ConfigurationPhase.PARSE_CONFIGURATION);
        }

        @ConditionalOnAvailableEndpoint(endpoint = ConsoleEndpoint.class, exposure = EndpointExposure.WEB)
        static final class OnConsole {}

        @ConditionalOnAvailableEndpoint(endpoint = BridgesEndpoint.class, exposure = EndpointExposure.WEB)
        static final class OnBridges {}

        @ConditionalOnAvailableEndpoint(endpoint = SwitchoverEndpoint.class, exposure = EndpointExposure.WEB)
        static final class OnSwitchover {}
    }

    private static ConsoleGuard guard(ObjectProvider<PathMappedEndpoints> endpoints) {
        return new ConsoleGuard(SingletonSupplier.of(() -> Stream.of(ConsoleEndpoint.ID, "bridges", "switchover")
                .flatMap(id -> Stream.ofNullable(endpoints.getObject().getPath(EndpointId.of(id))))
                .toList())::obtain);
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
    static final class Mvc {
        @Bean
        ConsoleServletFilter twinKafkaConsoleFilter(ObjectProvider<PathMappedEndpoints> endpoints) {
            return new ConsoleServletFilter(guard(endpoints));
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
    static final class WebFlux {
        @Bean
        ConsoleWebFilter twinKafkaConsoleFilter(ObjectProvider<PathMappedEndpoints> endpoints) {
            return new ConsoleWebFilter(guard(endpoints));
        }
    }
}
