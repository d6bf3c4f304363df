package dev.twinkafka.runner;

import dev.twinkafka.internal.autoconfigure.cluster.ClusterWiring;
import dev.twinkafka.internal.config.InvalidSettingException;
import dev.twinkafka.internal.operations.CatchUp;
import dev.twinkafka.internal.runtime.BridgeEngine;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.context.config.ConfigDataException;
import org.springframework.boot.context.event.ApplicationEnvironmentPreparedEvent;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.Environment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.StandardEnvironment;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;

/** Starts the application that a command runs in, and prints what the command reports. */
final class Launch {

    /** Is set for a command that can find the routes on the clusters. */
    static final String NEEDS_NO_ROUTES = "runner.needs-no-routes";

    private final CommandLine line;
    private final List<String> springArguments;
    private final MirrorMakerOptions mirrorMaker;
    private final boolean json;

    /** Settings that outrank the user's own. */
    private final Map<String, Object> forced = new HashMap<>();

    Launch(CommandLine line, List<String> springArguments, MirrorMakerOptions mirrorMaker, boolean json) {
        this.line = line;
        this.springArguments = springArguments;
        this.mirrorMaker = mirrorMaker;
        this.json = json;
    }

    Launch needingNoRoutes() {
        forced.put(NEEDS_NO_ROUTES, true);
        return this;
    }

    int runRoutes() {
        return start(false, context -> {
            BridgeEngine engine = context.getBean(BridgeEngine.class);
            engine.scheduler().schedule("backlog log", new BacklogLog(engine));
            // The JVM sizes its first heap by the machine, and lets garbage fill it. This sizes it by what is in use.
            System.gc();
            return ExitCodes.STILL_RUNNING;
        });
    }

    int catchUp() {
        return report(started -> {
            try (Progress progress = new Progress(line.getErr(), System.console() != null)) {
                return Report.of(
                        new CatchUp(started.engine(), started.clusters(), CatchUp.TIMEOUT, progress::update).run());
            }
        });
    }

    /** It needs no application. */
    int convert() {
        return print(MirrorMakerYaml.of(mirrorMakerFile(new StandardEnvironment())
                .orElseThrow(() -> new ParameterException(line, "Write it as: convert --mm2.config <file>"))));
    }

    int report(Function<Started, Report> command) {
        return start(true, context -> {
            Started started = new Started(context);
            try (context) {
                context.getBean(ClusterWiring.class).retirements().learn();
                return print(outcome(command, started));
            }
        });
    }

    private static Report outcome(Function<Started, Report> command, Started started) {
        try {
            return command.apply(started);
        } catch (KafkaException e) {
            String error = "It could not finish: " + started.clusters().describe(e);
            return new Report(Map.of("errors", List.of(error)), error, ExitCodes.INCOMPLETE);
        }
    }

    private int print(Report report) {
        line.getOut().println(json ? report.json() : report.text().stripTrailing());
        line.getOut().flush();
        return report.exitCode();
    }

    private int start(boolean reports, ToIntFunction<ConfigurableApplicationContext> work) {
        ConfigurableApplicationContext context;
        try {
            context = application(reports).run(springArguments.toArray(String[]::new));
        } catch (RuntimeException alreadyReported) {
            return isWrongSetting(alreadyReported) ? ExitCodes.USAGE : ExitCodes.INCOMPLETE;
        }
        return work.applyAsInt(context);
    }

    private SpringApplication application(boolean reports) {
        SpringApplication application = new SpringApplication(TwinKafkaRunner.class);
        application.setMainApplicationClass(TwinKafkaRunner.class);
        Map<String, Object> defaults = new HashMap<>();
        if (reports) {
            // Standard output is the report's alone.
            defaults.putAll(Map.of(
                    "logging.config",
                    "classpath:logback-commands.xml",
                    "logging.level.root",
                    "error",
                    "logging.level.org.apache.kafka",
                    "off",
                    "logging.level.dev.twinkafka",
                    "warn"));
            forced.putAll(Map.of(
                    "twin-kafka.auto-startup",
                    false,
                    "spring.main.web-application-type",
                    "none",
                    "spring.main.banner-mode",
                    "off"));
        } else {
            defaults.put("logging.level.org.apache.kafka", "warn");
        }

        application.setDefaultProperties(defaults);
        application.addListeners(new ApplicationListener<ApplicationEnvironmentPreparedEvent>() {
            @Override
            public void onApplicationEvent(ApplicationEnvironmentPreparedEvent event) {
                forced.putAll(mirrorMaker.settings(event.getEnvironment()));
                // Last, so that the user's own settings can change its routes.
                mirrorMakerFile(event.getEnvironment())
                        .ifPresent(file -> event.getEnvironment()
                                .getPropertySources()
                                .addLast(new MapPropertySource("mm2.config", file.properties())));
                event.getEnvironment().getPropertySources().addFirst(new MapPropertySource("runnerCommand", forced));
            }
        });
        return application;
    }

    private Optional<MirrorMakerFile> mirrorMakerFile(Environment environment) {
        Optional<MirrorMakerFile> file = mirrorMaker.file(environment);
        file.ifPresent(read -> read.warnings().forEach(warning -> line.getErr().println("Warning: " + warning)));
        return file;
    }

    private static boolean isWrongSetting(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .limit(20)
                .anyMatch(cause -> cause instanceof InvalidSettingException
                        || cause instanceof org.springframework.boot.context.properties.bind.BindException
                        || cause instanceof ConfigDataException
                        || cause instanceof org.yaml.snakeyaml.error.YAMLException);
    }
}
