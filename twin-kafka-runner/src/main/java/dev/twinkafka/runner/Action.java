package dev.twinkafka.runner;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.operations.MoveStatus;
import dev.twinkafka.internal.operations.Orders;
import dev.twinkafka.internal.operations.Plan;
import dev.twinkafka.internal.operations.RecordName;
import dev.twinkafka.internal.operations.Translation;
import dev.twinkafka.internal.operations.Verification;
import dev.twinkafka.internal.support.Printable;
import java.util.List;
import java.util.Locale;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;

/** The runner's commands, each with the arguments and the options that it takes. */
enum Action {
    PLAN("", (request, context) -> PlanReport.of(Plan.of(context.routes(), context.clusters()))),
    STATUS(
            "",
            (request, context) ->
                    StatusReport.of(MoveStatus.of(context.routes(), context.clusters(), context.schemas()))),
    VERIFY(
            "",
            (request, context) -> Report.of(Verification.of(context.routes(), context.clusters(), request.since)),
            "--since"),
    TRANSLATE(
            "<route> <record>",
            (request, context) -> Report.of(Translation.of(
                    context.route(request.argument(0)), context.clusters(), RecordName.parse(request.argument(1))))),
    SWITCHOVER("", SwitchoverReport::run, "--to", "--dry-run", "--force"),
    SHOW("<route> <record>", OrderReports::show),
    SKIP(
            "<route> <record>",
            (request, context) -> OrderReports.of(
                    context.orders(request.argument(0)).skip(RecordName.parse(request.argument(1)), request.to)),
            "--to"),
    DEAD_LETTERS("<route>", OrderReports::deadLetters),
    REPLAY(
            "<route>",
            (request, context) -> OrderReports.of(context.orders(request.argument(0))
                    .replay(request.only.stream().map(RecordName::parse).toList(), request.dryRun)),
            "--only",
            "--dry-run"),
    PAUSE(
            "<route>",
            (request, context) ->
                    OrderReports.of(context.orders(request.argument(0)).pause())),
    RESUME(
            "<route>",
            (request, context) ->
                    OrderReports.of(context.orders(request.argument(0)).resume())),
    THROTTLE(
            "<route> <rate>",
            (request, context) ->
                    OrderReports.of(context.orders(request.argument(0)).throttle(request.argument(1)))),
    ORDERS("<route>", OrderReports::history),
    /** It needs no application, so the command line runs it. */
    CONVERT("", null);

    private final String arguments;
    private final @Nullable BiFunction<Request, Started, Report> run;
    private final List<String> options;

    Action(String arguments, @Nullable BiFunction<Request, Started, Report> run, String... options) {
        this.arguments = arguments;
        this.run = run;
        this.options = List.of(options);
    }

    static Action named(CommandLine line, String name) {
        return Stream.of(values())
                .filter(action -> action.toString().equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() -> new ParameterException(
                        line,
                        "Unknown command: " + Printable.quoted(name) + ". The commands are "
                                + Stream.of(values()).map(Action::toString).collect(Collectors.joining(", ")) + "."));
    }

    /** Refuses an option that was given and belongs to other commands. */
    static void checkOptions(CommandLine line, @Nullable Action action) {
        for (CommandLine.Model.OptionSpec option : line.getParseResult().matchedOptions()) {
            List<String> owners = Stream.of(values())
                    .filter(each -> each.options.contains(option.longestName()))
                    .map(Action::toString)
                    .toList();
            if (!owners.isEmpty() && !owners.contains(String.valueOf(action))) {
                throw new ParameterException(
                        line, option.longestName() + " goes with " + String.join(" or ", owners) + ".");
            }
        }
    }

    void checkArguments(CommandLine line, List<String> given) {
        List<String> names = arguments.isEmpty() ? List.of() : List.of(arguments.split(" "));
        if (given.size() != names.size()) {
            throw new ParameterException(
                    line, names.isEmpty() ? this + " takes no arguments." : "Write it as: " + this + " " + arguments);
        }
        if (names.contains("<rate>")) {
            Orders.bytesPerSecond(given.get(names.indexOf("<rate>")));
        }
        if (names.contains("<record>")) {
            RecordName.parse(given.get(names.indexOf("<record>")));
        }
    }

    Report run(Request request, Started context) {
        return requireNonNull(run).apply(request, context);
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
