package dev.twinkafka.runner;

import java.util.stream.Stream;
import org.apache.catalina.Pipeline;
import org.apache.catalina.valves.RemoteIpValve;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.autoconfigure.web.ManagementContextConfiguration;
import org.springframework.boot.actuate.endpoint.web.PathMappedEndpoints;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.tomcat.servlet.TomcatServletWebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;

/** Guards a runner that has no login where its endpoints are served, which may be the management port. */
@ManagementContextConfiguration(proxyBeanMethods = false)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
@Conditional(LoginSwitch.Off.class)
class NoLogin {

    @Bean
    LocalOnlyFilter localOnlyFilter(ObjectProvider<PathMappedEndpoints> endpoints) {
        return new LocalOnlyFilter(endpoints::getObject);
    }

    /** Boot adds this valve on cloud platforms. It takes the caller's word for its address, and removes the evidence. */
    @Bean
    WebServerFactoryCustomizer<TomcatServletWebServerFactory> withoutRemoteIpValve() {
        return factory -> factory.addContextCustomizers(context -> {
            Pipeline engine = context.getParent().getParent().getPipeline();
            Stream.of(engine.getValves())
                    .filter(RemoteIpValve.class::isInstance)
                    .forEach(engine::removeValve);
        });
    }
}
