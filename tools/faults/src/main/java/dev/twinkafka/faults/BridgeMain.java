package dev.twinkafka.faults;

import dev.twinkafka.bridge.Bridges;
import dev.twinkafka.faults.lab.Time;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;

/** The bridge under test: the starter and nothing else, with its routes on the command line. */
@EnableAutoConfiguration
final class BridgeMain {

    static final String READY = "The application is up.";

    static final String SABOTAGE = "sabotage";

    private BridgeMain() {}

    @Bean(Fates.BEAN)
    static Fates fates() {
        return new Fates();
    }

    public static void main(String[] arguments) throws ReflectiveOperationException {
        SpringApplication application = new SpringApplication(BridgeMain.class);
        application.setKeepAlive(true);
        Sabotage.applyAll(System.getProperty(SABOTAGE), application);
        Bridges bridges = application.run(arguments).getBean(Bridges.class);
        System.out.println(READY);
        Time.background("lights", () -> Lights.show(bridges));
    }
}
