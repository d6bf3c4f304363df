package dev.twinkafka.runner;

import dev.twinkafka.internal.actuate.ConsoleEndpoint;
import java.util.stream.Stream;
import org.springframework.boot.actuate.autoconfigure.web.server.ManagementPortType;
import org.springframework.boot.actuate.endpoint.web.WebServerNamespace;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.security.autoconfigure.actuate.web.servlet.EndpointRequest;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.web.servlet.config.annotation.ViewControllerRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/** Sends the runner's root to the console, and asks for a login once there is a password. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
class RunnerWeb {

    @Bean
    WebMvcConfigurer rootLeadsToTheConsole(Environment environment) {
        return new WebMvcConfigurer() {
            @Override
            public void addViewControllers(ViewControllerRegistry registry) {
                String base = environment
                        .getProperty("management.endpoints.web.base-path", "/actuator")
                        .replaceAll("^/|/$", "");
                String name =
                        environment.getProperty("management.endpoints.web.path-mapping.twinkafka", ConsoleEndpoint.ID);
                if (ManagementPortType.get(environment) == ManagementPortType.SAME) {
                    // Relative, so that a proxy's prefix stays.
                    registry.addRedirectViewController("/", base.isEmpty() ? name : base + "/" + name);
                }
            }
        };
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
    @Conditional(LoginSwitch.class)
    static class Login {

        /** Only a browser can be made to send a login on another site's behalf, so a script needs no token. */
        @Bean
        SecurityFilterChain login(HttpSecurity http) {
            return http.authorizeHttpRequests(requests -> requests.requestMatchers(
                                    EndpointRequest.to("health"),
                                    EndpointRequest.toAdditionalPaths(WebServerNamespace.SERVER, "health"))
                            .permitAll()
                            .anyRequest()
                            .authenticated())
                    .csrf(csrf ->
                            csrf.ignoringRequestMatchers(request -> Stream.of("Origin", "Sec-Fetch-Site", "Cookie")
                                    .allMatch(name -> request.getHeader(name) == null)))
                    .formLogin(Customizer.withDefaults())
                    .httpBasic(Customizer.withDefaults())
                    .build();
        }
    }
}
