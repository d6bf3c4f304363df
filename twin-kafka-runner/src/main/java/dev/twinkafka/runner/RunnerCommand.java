package dev.twinkafka.runner;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static picocli.CommandLine.ScopeType.INHERIT;

import dev.twinkafka.internal.config.InvalidSettingException;
import dev.twinkafka.internal.operations.OrderResult;
import dev.twinkafka.internal.operations.Orders;
import dev.twinkafka.internal.operations.Plan;
import dev.twinkafka.internal.operations.RecordName;
import dev.twinkafka.internal.operations.Retiring;
import dev.twinkafka.internal.operations.Translation;
import dev.twinkafka.internal.operations.Verification;
import dev.twinkafka.internal.operations.WrongRequestException;
import dev.twinkafka.internal.operations.move.HandoverRequest;
import dev.twinkafka.internal.support.Printable;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.convert.DurationStyle;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The command line, with a method for each command. */
@Command(
        name = "java -jar twin-kafka-runner.jar",
        scope = INHERIT,
        mixinStandardHelpOptions = true,
        sortOptions = false,
        usageHelpWidth = 100,
        versionProvider = RunnerCommand.Version.class,
        abbreviateSynopsis = true,
        description = {
            "With no command, runs the routes under twin-kafka.routes.",
            "Any Spring setting may be given as --some.key=value."
        },
        exitCodeListHeading = "%nExit codes:%n",
        exitCodeList = {
            "0:Done",
            "1:Records are missing, differ or are blocked, or it is not safe to move",
            "2:A wrong flag or setting",
            "3:It could not finish, as when a cluster does not answer"
        })
final class RunnerCommand implements Callable<Integer> {

    /** A misspelt flag of MirrorMaker's has a dot too. */
    private static final Pattern SPRING_ARGUMENT = Pattern.compile(
            "--debug|--trace|--(?!(mm2|consumer|producer|num|offset|abort|message|new|rebalance|queue)\\.)[A-Za-z][^=\\s]*\\.[^=\\s]+=(?s:.*)");

    private static final String RECORD = "Written as orders-0@42.";
    private static final String DRY_RUN = "Say what it would do, and change nothing.";

    private final List<String> springArguments;

    @Spec
    private CommandLine.Model.@Nullable CommandSpec spec;

    @Option(
            names = "--until-caught-up",
            scope = INHERIT,
            description = "Copy up to the end offsets seen at start, sync groups, and exit.")
    private boolean untilCaughtUp;

    @Option(names = "--json", scope = INHERIT, description = "Print the result as JSON, not as a table.")
    private boolean json;

    @Mixin
    private MirrorMakerOptions mirrorMaker = new MirrorMakerOptions();

    private RunnerCommand(List<String> springArguments) {
        this.springArguments = springArguments;
    }

    static int execute(String[] arguments) {
        return parser(Stream.of(arguments)
                        .filter(SPRING_ARGUMENT.asMatchPredicate())
                        .toList())
                .execute(Stream.of(arguments)
                        .filter(SPRING_ARGUMENT.asMatchPredicate().negate())
                        .toArray(String[]::new));
    }

    static CommandLine parser(List<String> springArguments) {
        return new CommandLine(new RunnerCommand(springArguments))
                .setExpandAtFiles(false)
                .setSubcommandsCaseInsensitive(true)
                .registerConverter(RecordName.class, RunnerCommand::recordName)
                .registerConverter(Instant.class, RunnerCommand::instant)
                .registerConverter(Duration.class, RunnerCommand::duration)
                .setParameterExceptionHandler(new UsageErrors())
                .setExecutionExceptionHandler((error, line, parsed) -> {
                    if (error instanceof WrongRequestException || error instanceof InvalidSettingException) {
                        line.getErr().println(error.getMessage());
                        return ExitCodes.USAGE;
                    }
                    error.printStackTrace(line.getErr());
                    return ExitCodes.INCOMPLETE;
                });
    }

    @Override
    public Integer call() {
        if (json && !untilCaughtUp) {
            throw new ParameterException(
                    requireNonNull(spec).commandLine(), "--json goes with a command or --until-caught-up.");
        }
        return untilCaughtUp ? launch().catchUp() : launch().runRoutes();
    }

    @Command(description = "Show what the routes would copy, sync and leave out, and the rights that they lack.")
    int plan() {
        return launch().report(started -> PlanReport.of(Plan.of(started.routes(), started.clusters())));
    }

    @Command(description = "Show what is on which cluster, and what is left to do. Exits 0 only if it is safe to move.")
    int status() {
        return launch().needingNoRoutes().report(StatusReport::run);
    }

    @Command(description = "Move running applications to a cluster.")
    int switchover(
            @Option(
                            names = "--name",
                            paramLabel = "NAME",
                            split = ",",
                            description = "Theirs, if it is not twin-kafka.switchover.name. Several move as one.")
                    @Nullable
                    List<String> names,
            @Option(names = "--to", paramLabel = "CLUSTER", required = true) String to,
            @Option(names = "--dry-run", description = DRY_RUN) boolean dryRun,
            @Option(names = "--force", description = "Move without the active cluster, which is dead.") boolean force) {
        return launch().needingNoRoutes()
                .report(started ->
                        SwitchoverReport.run(started, requireNonNullElse(names, List.of()), to, dryRun, force));
    }

    @Command(description = "Place a consumer group that does not have the starter on another cluster.")
    int handover(
            @Parameters(paramLabel = "GROUP") String group,
            @Option(names = "--to", paramLabel = "CLUSTER", required = true) String to,
            @Option(names = "--dry-run", description = DRY_RUN) boolean dryRun,
            @Option(names = "--accept-repeats", description = "Even if it would read some records again.")
                    boolean acceptRepeats,
            @Option(
                            names = "--wait",
                            paramLabel = "DURATION",
                            defaultValue = "10m",
                            description = "For its members to stop and for the route; ${DEFAULT-VALUE} by default.")
                    Duration wait) {
        HandoverReport report =
                new HandoverReport(requireNonNull(spec).commandLine().getErr());
        return launch().needingNoRoutes()
                .report(started -> report.run(started, new HandoverRequest(group, to, dryRun, acceptRepeats, wait)));
    }

    @Command(description = "End a migration, once nothing uses the cluster. Nothing connects to it afterwards.")
    int retire(
            @Parameters(paramLabel = "CLUSTER") String cluster,
            @Option(
                            names = "--quiet",
                            paramLabel = "TIME",
                            defaultValue = "5m",
                            description = "For how long it watches for clients. The default is 5m.")
                    String quiet,
            @Option(
                            names = "--leave",
                            paramLabel = "TOPIC",
                            split = ",",
                            description = "Give up a topic that no route copies.")
                    @Nullable
                    Set<String> leave,
            @Option(names = "--dry-run", description = DRY_RUN) boolean dryRun,
            @Option(names = "--force", description = "Retire a cluster that is dead.") boolean force,
            @Option(names = "--undo", description = "Lift a retirement.") boolean undo) {
        Duration watched = RetireReport.quiet(quiet);
        if (undo && force) {
            throw new WrongRequestException("--undo does not go with --force. Give one of them.");
        }
        Consumer<Duration> progress =
                RetireReport.progress(requireNonNull(spec).commandLine().getErr());
        return launch().needingNoRoutes().report(started -> {
            Retiring retiring = new Retiring(started.routes(), started.clusters(), cluster, Started.user(), dryRun);
            return RetireReport.of(
                    undo
                            ? retiring.undo()
                            : force
                                    ? retiring.force()
                                    : retiring.retire(
                                            started.schemas(), watched, requireNonNullElse(leave, Set.of()), progress),
                    undo);
        });
    }

    @Command(description = "Compare each topic with its copy.")
    int verify(
            @Option(names = "--since", paramLabel = "INSTANT", description = "Only the records from then on.") @Nullable
                    Instant since) {
        return launch().report(started -> Report.of(Verification.of(started.routes(), started.clusters(), since)));
    }

    @Command(description = "Print the target's offset for a source offset.")
    int translate(
            @Parameters(paramLabel = "ROUTE") String route,
            @Parameters(paramLabel = "RECORD", description = RECORD) RecordName record) {
        return launch().report(started -> Report.of(Translation.of(started.route(route), started.clusters(), record)));
    }

    @Command(description = "Print a record's key, headers and value.")
    int show(
            @Parameters(paramLabel = "ROUTE") String route,
            @Parameters(paramLabel = "RECORD", description = RECORD) RecordName record) {
        return launch().report(started -> OrderReports.show(started, started.route(route), record));
    }

    @Command(description = "Get past the record that blocks a partition.")
    int skip(
            @Parameters(paramLabel = "ROUTE") String route,
            @Parameters(paramLabel = "RECORD", description = RECORD) RecordName record,
            @Option(names = "--to", paramLabel = "TOPIC", description = "A dead-letter topic for it.") @Nullable
                    String to) {
        return launch().report(started -> OrderReports.of(started.orders(route).skip(record, to, started.routes())));
    }

    @Command(name = "dead-letters", description = "List the dead letters that wait, with their causes.")
    int deadLetters(@Parameters(paramLabel = "ROUTE") String route) {
        return launch().report(started -> OrderReports.deadLetters(started, started.route(route)));
    }

    @Command(description = "Send dead letters through the route again.")
    int replay(
            @Parameters(paramLabel = "ROUTE") String route,
            @Option(
                            names = "--only",
                            paramLabel = "RECORD",
                            arity = "1..*",
                            split = ",",
                            description = "Only these, each by its own place or its original's. " + RECORD)
                    @Nullable
                    List<RecordName> only,
            @Option(names = "--dry-run", description = DRY_RUN) boolean dryRun) {
        return order(route, orders -> orders.replay(requireNonNullElse(only, List.of()), dryRun));
    }

    @Command(description = "Pause a route on every instance, and through restarts.")
    int pause(@Parameters(paramLabel = "ROUTE") String route) {
        return order(route, Orders::pause);
    }

    @Command(description = "Lift a pause.")
    int resume(@Parameters(paramLabel = "ROUTE") String route) {
        return order(route, Orders::resume);
    }

    @Command(description = "Limit a route's rate on every instance, and through restarts.")
    int throttle(
            @Parameters(paramLabel = "ROUTE") String route,
            @Parameters(paramLabel = "RATE", description = "A size such as 10MB, or off.") String rate) {
        // A wrong rate is refused before anything starts.
        Orders.bytesPerSecond(rate);
        return order(route, orders -> orders.throttle(rate));
    }

    @Command(description = "List a route's latest orders.")
    int orders(@Parameters(paramLabel = "ROUTE") String route) {
        return launch().report(started -> OrderReports.history(started, started.route(route)));
    }

    @Command(description = "Print --mm2.config as an application.yaml.")
    int convert() {
        return launch().convert();
    }

    private int order(String route, Function<Orders, OrderResult> order) {
        return launch().report(started -> OrderReports.of(order.apply(started.orders(route))));
    }

    private Launch launch() {
        CommandLine line = requireNonNull(spec).commandLine();
        if (untilCaughtUp && line.getParseResult().hasSubcommand()) {
            throw new ParameterException(line, "--until-caught-up copies records, so it does not go with a command.");
        }
        mirrorMaker.check(line);
        return new Launch(line, springArguments, mirrorMaker, json);
    }

    private static RecordName recordName(String text) {
        try {
            return RecordName.parse(text);
        } catch (WrongRequestException e) {
            throw new CommandLine.TypeConversionException(e.getMessage());
        }
    }

    private static Duration duration(String text) {
        if (!text.matches("\\d{1,4}(ms|s|m|h|d)|0")) {
            throw new CommandLine.TypeConversionException(
                    Printable.quoted(text) + " is not a duration. Write it as 30s, 5m or 1h.");
        }
        return DurationStyle.SIMPLE.parse(text);
    }

    private static Instant instant(String text) {
        try {
            return Instant.ofEpochMilli(OffsetDateTime.parse(text).toInstant().toEpochMilli());
        } catch (DateTimeParseException | ArithmeticException e) {
            throw new CommandLine.TypeConversionException(Printable.quoted(text)
                    + " is not an instant with its time zone. Write it as 2026-01-31T08:00:00Z.");
        }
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
