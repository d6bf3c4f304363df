package dev.twinkafka.faults;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;

/** The bridge under test: the starter and nothing else, with its routes on the command line. */
@EnableAutoConfiguration
final class BridgeMain {

    static final String READY = "The application is up.";

    static final String SABOTAGE = "sabotage";

    private BridgeMain() {}

    public static void main(String[] arguments) throws ReflectiveOperationException {
        SpringApplication application = new SpringApplication(BridgeMain.class);
        application.setKeepAlive(true);
        Sabotage.valueOf(System.getProperty(SABOTAGE)).apply(application);
        application.run(arguments);
        System.out.println(READY);
    }
}
