package dev.twinkafka.runner;

import dev.twinkafka.internal.support.Printable;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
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

    @Option(names = "--to", paramLabel = "NAME", description = "switchover: the cluster to move to.")
    @Nullable
    String to;

    @Option(names = "--dry-run", description = "switchover: make every check, and change nothing.")
    boolean dryRun;

    @Option(names = "--force", description = "switchover: move without the active cluster, which is dead.")
    boolean force;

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
