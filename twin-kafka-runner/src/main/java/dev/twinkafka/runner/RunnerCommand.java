package dev.twinkafka.runner;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.internal.config.InvalidSettingException;
import dev.twinkafka.internal.operations.CatchUp;
import dev.twinkafka.internal.operations.Plan;
import dev.twinkafka.internal.operations.Verification;
import dev.twinkafka.internal.runtime.BridgeEngine;
import dev.twinkafka.internal.support.Printable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.context.config.ConfigDataException;
import org.springframework.boot.context.event.ApplicationEnvironmentPreparedEvent;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.MapPropertySource;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;
import picocli.CommandLine.Unmatched;

/** The command line. Whatever looks like one of Spring's {@code --key=value} arguments is passed on to it. */
@Command(
        name = "twin-kafka-runner",
        mixinStandardHelpOptions = true,
        sortOptions = false,
        usageHelpWidth = 100,
        versionProvider = RunnerCommand.Version.class,
        customSynopsis = "java -jar twin-kafka-runner.jar [plan | verify] [OPTIONS] [--spring.key=value ...]",
        description = "Copies records between two Kafka clusters, by the routes under twin-kafka.routes.",
        exitCodeListHeading = "%nExit codes:%n",
        exitCodeList = {
            "0:Done",
            "1:Records are missing, differ or are blocked",
            "2:A wrong flag or setting",
            "3:It could not finish, as when a cluster does not answer"
        })
final class RunnerCommand implements Callable<Integer> {

    private enum Action {
        PLAN,
        VERIFY
    }

    private static final Pattern SPRING_ARGUMENT =
            Pattern.compile("--debug|--trace|--[A-Za-z][^=\\s]*\\.[^=\\s]+=(?s:.*)");

    @Spec
    private CommandLine.Model.@Nullable CommandSpec spec;

    @Parameters(
            arity = "0..1",
            paramLabel = "COMMAND",
            description = {
                "plan: show each cluster, and each route's topics, targets and lag.",
                "verify: compare each topic with its copy.",
                "Neither changes anything. With no command, the routes run."
            })
    private @Nullable String command;

    @Option(
            names = "--until-caught-up",
            description = "Copy up to the end offsets seen at start, sync groups, and exit.")
    private boolean untilCaughtUp;

    @Option(names = "--json", description = "Print the result as JSON, not as a table.")
    private boolean json;

    @Mixin
    private MirrorMakerOptions mirrorMaker = new MirrorMakerOptions();

    @Unmatched
    private List<String> others = new ArrayList<>();

    static int execute(String[] arguments) {
        return new CommandLine(new RunnerCommand())
                .setExpandAtFiles(false)
                .setExecutionExceptionHandler((error, line, parsed) -> {
                    error.printStackTrace(line.getErr());
                    return ExitCodes.INCOMPLETE;
                })
                .execute(arguments);
    }

    @Override
    public Integer call() {
        CommandLine line = requireNonNull(spec).commandLine();
        checkOthers(line);
        Action action = action(line);
        check(line, action);
        boolean reports = action != null || untilCaughtUp;
        ConfigurableApplicationContext context;
        try {
            context = application(reports).run(others.toArray(String[]::new));
        } catch (RuntimeException alreadyReported) {
            return isWrongSetting(alreadyReported) ? ExitCodes.USAGE : ExitCodes.INCOMPLETE;
        }
        BridgeEngine engine = context.getBean(BridgeEngine.class);
        if (!reports) {
            engine.scheduler().schedule("backlog log", new BacklogLog(engine));
            return ExitCodes.STILL_RUNNING;
        }
        try (context) {
            Report report = report(action, engine, context.getBean(Clusters.class), line);
            line.getOut().println(json ? report.json() : report.text().stripTrailing());
            line.getOut().flush();
            return report.exitCode();
        }
    }

    private static Report report(@Nullable Action action, BridgeEngine engine, Clusters clusters, CommandLine line) {
        if (action != null) {
            return action == Action.PLAN
                    ? Report.of(Plan.of(engine.routes(), clusters))
                    : Report.of(Verification.of(engine.routes(), clusters));
        }
        try (Progress progress = new Progress(line.getErr(), System.console() != null)) {
            return Report.of(new CatchUp(engine, clusters, CatchUp.TIMEOUT, progress::update).run());
        }
    }

    /** Comes first, since the value after an unknown flag is taken for the command, and may be a secret. */
    private void checkOthers(CommandLine line) {
        for (String argument : others) {
            String flag = argument.replaceFirst("(?s)=.*", "");
            MirrorMakerOptions.refuseUnsupported(line, flag);
            // A misspelt MirrorMaker flag has a dot too.
            if (!SPRING_ARGUMENT.matcher(argument).matches()
                    || argument.matches("--(consumer|producer|num|offset|abort|message|new|rebalance|queue)\\..*")) {
                throw new ParameterException(
                        line,
                        "Unknown option: '" + Printable.of(flag, 100)
                                + "'. A Spring setting is written --some.key=value.");
            }
        }
    }

    private @Nullable Action action(CommandLine line) {
        String name = command;
        return name == null
                ? null
                : Stream.of(Action.values())
                        .filter(action -> action.name().equalsIgnoreCase(name))
                        .findFirst()
                        .orElseThrow(() -> new ParameterException(
                                line,
                                "Unknown command: " + Printable.quoted(name) + ". The commands are plan and verify."));
    }

    private void check(CommandLine line, @Nullable Action action) {
        if (action != null && untilCaughtUp) {
            throw new ParameterException(line, "--until-caught-up copies records, so it does not go with a command.");
        }
        if (json && action == null && !untilCaughtUp) {
            throw new ParameterException(line, "--json goes with plan, verify or --until-caught-up.");
        }
        mirrorMaker.check(line);
    }

    private SpringApplication application(boolean reports) {
        SpringApplication application = new SpringApplication(TwinKafkaRunner.class);
        application.setMainApplicationClass(TwinKafkaRunner.class);
        Map<String, Object> defaults = new HashMap<>();
        Map<String, Object> forced = new HashMap<>();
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
                event.getEnvironment().getPropertySources().addFirst(new MapPropertySource("runnerCommand", forced));
            }
        });
        return application;
    }

    private static boolean isWrongSetting(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .limit(20)
                .anyMatch(cause -> cause instanceof InvalidSettingException
                        || cause instanceof org.springframework.boot.context.properties.bind.BindException
                        || cause instanceof ConfigDataException
                        || cause instanceof org.yaml.snakeyaml.error.YAMLException);
    }

    static final class Version implements CommandLine.IVersionProvider {

        @Override
        public String[] getVersion() {
            return new String[] {
                "twin-kafka "
                        + requireNonNullElse(
                                RunnerCommand.class.getPackage().getImplementationVersion(), "(not packaged)")
            };
        }
    }
}
