package dev.twinkafka.faults;

import dev.twinkafka.bridge.Bridges;
import dev.twinkafka.faults.lab.Time;
import io.micrometer.core.instrument.MeterRegistry;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;

/** The bridge under test: the starter and nothing else, with its routes on the command line. */
@EnableAutoConfiguration
final class BridgeMain {

    static final String READY = "The application is up.";

    static final String SABOTAGE = "sabotage";
    static final String ALWAYS_REWRITES = "always-rewrites";

    private BridgeMain() {}

    @Bean(Fates.BEAN)
    static Fates fates() {
        return new Fates();
    }

    public static void main(String[] arguments) throws ReflectiveOperationException {
        SpringApplication application = new SpringApplication(BridgeMain.class);
        application.setKeepAlive(true);
        Sabotage.applyAll(System.getProperty(SABOTAGE), application);
        if (Boolean.getBoolean(ALWAYS_REWRITES)) {
            Patches.rewriteAtAnyPace();
        }
        ApplicationContext context = application.run(arguments);
        System.out.println(READY);
        Time.background(
                "lights", () -> Lights.show(context.getBean(Bridges.class), context.getBean(MeterRegistry.class)));
    }
}
