package dev.twinkafka.runner;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.config.InvalidSettingException;
import dev.twinkafka.internal.operations.CatchUp;
import dev.twinkafka.internal.operations.WrongRequestException;
import dev.twinkafka.internal.runtime.BridgeEngine;
import dev.twinkafka.internal.support.Printable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.context.config.ConfigDataException;
import org.springframework.boot.context.event.ApplicationEnvironmentPreparedEvent;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.Environment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.StandardEnvironment;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;
import picocli.CommandLine.Unmatched;

/** The command line. Whatever looks like one of Spring's {@code --key=value} arguments is passed on to it. */
@Command(
        name = "twin-kafka-runner",
        mixinStandardHelpOptions = true,
        sortOptions = false,
        usageHelpWidth = 100,
        versionProvider = RunnerCommand.Version.class,
        customSynopsis = "java -jar twin-kafka-runner.jar [COMMAND] [OPTIONS] [--spring.key=value ...]",
        description = "Copies records between two Kafka clusters, by the routes under twin-kafka.routes.",
        exitCodeListHeading = "%nExit codes:%n",
        exitCodeList = {
            "0:Done",
            "1:Records are missing, differ or are blocked, or it is not safe to move",
            "2:A wrong flag or setting",
            "3:It could not finish, as when a cluster does not answer"
        })
final class RunnerCommand implements Callable<Integer> {

    /** Is set for a command that can find the routes on the clusters. */
    static final String NEEDS_NO_ROUTES = "runner.needs-no-routes";

    private static final Pattern SPRING_ARGUMENT =
            Pattern.compile("--debug|--trace|--[A-Za-z][^=\\s]*\\.[^=\\s]+=(?s:.*)");

    @Spec
    private CommandLine.Model.@Nullable CommandSpec spec;

    @Mixin
    private Request request = new Request();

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
                    if (error instanceof WrongRequestException || error instanceof InvalidSettingException) {
                        line.getErr().println(error.getMessage());
                        return ExitCodes.USAGE;
                    }
                    error.printStackTrace(line.getErr());
                    return ExitCodes.INCOMPLETE;
                })
                .execute(arguments);
    }

    @Override
    public Integer call() {
        CommandLine line = requireNonNull(spec).commandLine();
        checkOthers(line);
        Action action = request.words.isEmpty() ? null : Action.named(line, request.words.get(0));
        check(line, action);
        if (action == Action.CONVERT) {
            return print(
                    line,
                    MirrorMakerYaml.of(mirrorMakerFile(new StandardEnvironment())
                            .orElseThrow(
                                    () -> new ParameterException(line, "Write it as: convert --mm2.config <file>"))));
        }
        boolean reports = action != null || untilCaughtUp;
        ConfigurableApplicationContext context;
        try {
            context = application(reports, action).run(others.toArray(String[]::new));
        } catch (RuntimeException alreadyReported) {
            return isWrongSetting(alreadyReported) ? ExitCodes.USAGE : ExitCodes.INCOMPLETE;
        }
        BridgeEngine engine = context.getBean(BridgeEngine.class);
        if (!reports) {
            engine.scheduler().schedule("backlog log", new BacklogLog(engine));
            return ExitCodes.STILL_RUNNING;
        }
        Started started = new Started(context);
        try (context) {
            return print(line, report(action, started, line));
        }
    }

    private int print(CommandLine line, Report report) {
        line.getOut().println(json ? report.json() : report.text().stripTrailing());
        line.getOut().flush();
        return report.exitCode();
    }

    private Report report(@Nullable Action action, Started started, CommandLine line) {
        if (action == null) {
            try (Progress progress = new Progress(line.getErr(), System.console() != null)) {
                return Report.of(
                        new CatchUp(started.engine(), started.clusters(), CatchUp.TIMEOUT, progress::update).run());
            }
        }
        try {
            return action.run(request, started);
        } catch (KafkaException e) {
            String error = "It could not finish: " + started.clusters().describe(e);
            return new Report(Map.of("errors", List.of(error)), error, ExitCodes.INCOMPLETE);
        }
    }

    private Optional<MirrorMakerFile> mirrorMakerFile(Environment environment) {
        Optional<MirrorMakerFile> file = mirrorMaker.file(environment);
        file.ifPresent(read -> read.warnings()
                .forEach(warning -> requireNonNull(spec).commandLine().getErr().println("Warning: " + warning)));
        return file;
    }

    /** Comes first, since the value after an unknown flag is taken for the command, and may be a secret. */
    private void checkOthers(CommandLine line) {
        for (String argument : others) {
            String flag = argument.replaceFirst("(?s)=.*", "");
            MirrorMakerOptions.refuseUnsupported(line, flag);
            // A misspelt MirrorMaker flag has a dot too.
            if (!SPRING_ARGUMENT.matcher(argument).matches()
                    || argument.matches(
                            "--(mm2|consumer|producer|num|offset|abort|message|new|rebalance|queue)\\..*")) {
                throw new ParameterException(
                        line,
                        "Unknown option: '" + Printable.of(flag, 100)
                                + "'. A Spring setting is written --some.key=value.");
            }
        }
    }

    private void check(CommandLine line, @Nullable Action action) {
        if (action != null && untilCaughtUp) {
            throw new ParameterException(line, "--until-caught-up copies records, so it does not go with a command.");
        }
        if (json && action == null && !untilCaughtUp) {
            throw new ParameterException(line, "--json goes with a command or --until-caught-up.");
        }
        Action.checkOptions(line, action);
        if (action != null) {
            action.checkArguments(line, request.words.subList(1, request.words.size()));
        }
        if (action == Action.SWITCHOVER && request.to == null) {
            throw new ParameterException(line, "Write it as: switchover --to <cluster> [--dry-run] [--force]");
        }
        mirrorMaker.check(line);
    }

    private SpringApplication application(boolean reports, @Nullable Action action) {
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
        if (action == Action.SWITCHOVER) {
            forced.put(NEEDS_NO_ROUTES, true);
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
