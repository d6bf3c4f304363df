package dev.twinkafka.runner;

import dev.twinkafka.internal.support.Printable;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.List;
import java.util.Stack;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

/** A command with its arguments, and the options that only some commands take. */
final class Request {

    @Parameters(
            arity = "0..*",
            paramLabel = "COMMAND",
            description = {
                "With none, the routes run.",
                "plan: what the routes would copy, sync and leave out, and the rights that they lack.",
                "status: is it safe to move? Exits 0 only if all is copied and every group is ready.",
                "switchover --to CLUSTER: move the running applications of twin-kafka.switchover.name.",
                "verify: compare each topic with its copy.",
                "translate ROUTE RECORD: the target's offset for a source offset.",
                "show ROUTE RECORD: print a record's key, headers and value.",
                "skip ROUTE RECORD: get past the record that blocks a partition.",
                "dead-letters ROUTE: list those that wait, with their causes.",
                "replay ROUTE: send them through the route again.",
                "pause ROUTE, resume ROUTE, throttle ROUTE RATE: for every instance, and through restarts. A RATE is a size such as 10MB, or off.",
                "orders ROUTE: list its latest orders.",
                "convert: print --mm2.config as an application.yaml.",
                "A RECORD is written orders-0@42."
            })
    List<String> words = new ArrayList<>();

    @Option(
            names = "--since",
            paramLabel = "INSTANT",
            converter = Instants.class,
            description = "verify: compare only the records from then on.")
    @Nullable
    Instant since;

    @Option(
            names = "--to",
            paramLabel = "NAME",
            description = "switchover: the cluster to move to. skip: a dead-letter topic for the record.")
    @Nullable
    String to;

    @Option(names = "--dry-run", description = "switchover, replay: say what it would do, and change nothing.")
    boolean dryRun;

    @Option(names = "--force", description = "switchover: move without the active cluster, which is dead.")
    boolean force;

    @Option(
            names = "--only",
            paramLabel = "RECORD",
            parameterConsumer = Records.class,
            description = "replay: only these dead letters, each by its own place or its original's.")
    List<String> only = new ArrayList<>();

    /** Takes records up to the next flag or the route, which picocli would take for further values. */
    static final class Records implements CommandLine.IParameterConsumer {
        @Override
        public void consumeParameters(
                Stack<String> arguments, CommandLine.Model.ArgSpec option, CommandLine.Model.CommandSpec command) {
            List<String> records = option.getValue();
            do {
                if (arguments.isEmpty() || arguments.peek().startsWith("--")) {
                    throw new ParameterException(command.commandLine(), "--only needs a record, such as orders-0@42.");
                }
                records.addAll(List.of(arguments.pop().split(",")));
            } while (!arguments.isEmpty()
                    && arguments.peek().contains("@")
                    && !arguments.peek().startsWith("--"));
        }
    }

    String argument(int index) {
        return words.get(index + 1);
    }

    static final class Instants implements CommandLine.ITypeConverter<Instant> {
        @Override
        public Instant convert(String text) {
            try {
                return Instant.ofEpochMilli(
                        OffsetDateTime.parse(text).toInstant().toEpochMilli());
            } catch (DateTimeParseException | ArithmeticException e) {
                throw new CommandLine.TypeConversionException(Printable.quoted(text)
                        + " is not an instant with its time zone. Write it as 2026-01-31T08:00:00Z.");
            }
        }
    }
}
