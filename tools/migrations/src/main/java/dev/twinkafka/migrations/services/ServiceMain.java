package dev.twinkafka.migrations.services;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.faults.lab.Time;
import dev.twinkafka.migrations.witness.Journal;
import dev.twinkafka.migrations.witness.Topics;
import java.nio.file.Path;
import java.time.Duration;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.health.actuate.endpoint.CompositeHealthDescriptor;
import org.springframework.boot.health.actuate.endpoint.HealthEndpoint;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.SimpleCommandLinePropertySource;

/** One instance of a service. Its kind brings the clients, and it notes its own health. */
@EnableAutoConfiguration
public final class ServiceMain {

    public static final String READY = "The service is up.";

    /** The clients that a service has. */
    public enum Kind {
        LISTENERS(MatrixListeners.class),
        CLOUD_STREAM(Invoicing.class),
        STREAMS(Counting.class);

        private final Class<?> beans;

        Kind(Class<?> beans) {
            this.beans = beans;
        }
    }

    private ServiceMain() {}

    public static void main(String[] arguments) throws ReflectiveOperationException {
        PropertySource<?> settings = new SimpleCommandLinePropertySource(arguments);
        Kind kind = Kind.valueOf(String.valueOf(settings.getProperty("kind")));
        Path folder = Path.of(String.valueOf(settings.getProperty("journals")));
        String life = String.valueOf(settings.getProperty("life"));
        Journal journal = new Journal(folder, life);
        Unfix.applyAll(String.valueOf(settings.getProperty("unfix")));
        SpringApplication application = new SpringApplication(ServiceMain.class, kind.beans);
        application.addInitializers(context -> {
            context.getBeanFactory().registerSingleton("journal", journal);
            context.getBeanFactory().registerSingleton("bursts", new Bursts(folder, life, Topics.ORDERS));
        });
        ConfigurableApplicationContext context = application.run(arguments);
        System.out.println(READY);
        HealthEndpoint health = context.getBean(HealthEndpoint.class);
        while (context.isRunning()) {
            long asked = System.currentTimeMillis();
            if (health.health() instanceof CompositeHealthDescriptor all) {
                journal.write(
                        asked,
                        Journal.Kind.HEALTH,
                        all.getStatus().getCode(),
                        requireNonNull(requireNonNull(all.getComponents()).get("switchover"))
                                .getStatus()
                                .getCode(),
                        "");
            }
            Time.pause(Duration.ofSeconds(3));
        }
    }
}
