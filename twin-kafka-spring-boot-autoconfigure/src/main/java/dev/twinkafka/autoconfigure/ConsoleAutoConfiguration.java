package dev.twinkafka.autoconfigure;

import dev.twinkafka.internal.actuate.ConsoleEndpoint;
import dev.twinkafka.internal.autoconfigure.switchover.SwitchoverKeys;
import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.internal.environment.SettingReader;
import dev.twinkafka.internal.operations.move.ApplicationSwitchover;
import dev.twinkafka.internal.runtime.BridgeEngine;
import dev.twinkafka.internal.schema.Schemas;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.actuate.autoconfigure.endpoint.expose.EndpointExposure;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.EndpointAccessResolver;
import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.actuate.endpoint.web.PathMappedEndpoints;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;

/** The console, in a web application that exposes the endpoint {@code twinkafka}. */
@AutoConfiguration(after = {BridgesAutoConfiguration.class, SwitchoverAutoConfiguration.class})
@ConditionalOnWebApplication
@ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
@ConditionalOnAvailableEndpoint(endpoint = ConsoleEndpoint.class, exposure = EndpointExposure.WEB)
public final class ConsoleAutoConfiguration {

    @Bean
    ConsoleEndpoint twinKafkaConsoleEndpoint(
            ApplicationContext context,
            BridgeEngine bridges,
            Clusters clusters,
            Schemas schemas,
            EndpointAccessResolver access,
            ObjectProvider<PathMappedEndpoints> paths,
            ObjectProvider<ApplicationSwitchover> switchover) {
        EndpointId id = EndpointId.of(ConsoleEndpoint.ID);
        SettingReader reader = new SettingReader(context.getEnvironment());
        return new ConsoleEndpoint(
                new ConsoleEndpoint.Settings(
                        reader.text("spring.application.name").orElse(""),
                        access.accessFor(id, Access.READ_ONLY) == Access.UNRESTRICTED,
                        access.accessFor(EndpointId.of("switchover"), Access.READ_ONLY) == Access.UNRESTRICTED,
                        reader.flag("twin-kafka.console.show-records").orElse(false),
                        () -> String.valueOf(paths.getObject().getRootPath(id)).replaceFirst(".*/", "")),
                bridges,
                clusters,
                schemas,
                SwitchoverKeys.requests(context),
                switchover.getIfAvailable());
    }
}
