package dev.twinkafka.runner;

import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.control.ControlTopic;
import dev.twinkafka.internal.operations.OrderResult;
import dev.twinkafka.internal.operations.RecordContent;
import dev.twinkafka.internal.operations.RecordName;
import dev.twinkafka.internal.operations.RoutePage;
import dev.twinkafka.internal.operations.WaitingLetters;
import dev.twinkafka.internal.order.RouteOrders;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.support.Printable;
import java.util.List;
import java.util.Map;

/** Shows records, dead letters and what became of orders. */
final class OrderReports {

    private static final int LETTERS_SHOWN = 1_000;

    private OrderReports() {}

    static Report of(OrderResult result) {
        String heard = result.acknowledged().isEmpty()
                ? ""
                : "Acknowledged by " + Printable.list(result.acknowledged(), ", ", 20) + ".\n";
        return Report.of(result, result.message() + "\n" + heard + "\n" + table(result.letters()), result.verdict());
    }

    static Report show(Started started, Route route, RecordName record) {

        RecordContent content = RecordContent.of(route, started.sourceOf(route), record);
        return new Report(
                content,
                "Record:    " + content.record() + "\nTimestamp: " + content.timestamp() + "\nKey:       "
                        + requireNonNullElse(content.key(), "(none)")
                        + "\nHeaders:   "
                        + (content.headers().isEmpty() ? "(none)" : String.join("\n           ", content.headers()))
                        + "\nValue:     "
                        + (content.value() == null
                                ? "(none)"
                                : content.value() + "\nBytes:     " + content.valueBytes() + ", beginning "
                                        + content.valueStart()),
                ExitCodes.OK);
    }

    static Report deadLetters(Started started, Route route) {

        WaitingLetters waiting = WaitingLetters.of(route, started.sourceOf(route), LETTERS_SHOWN);
        return new Report(
                waiting,
                table(waiting.letters()) + "Dead letters waiting in " + waiting.topic() + ": " + waiting.count()
                        + (waiting.count() > LETTERS_SHOWN
                                ? ", of which the first " + LETTERS_SHOWN + " are shown."
                                : "."),
                ExitCodes.OK);
    }

    static Report history(Started started, Route route) {

        ControlTopic control = ControlTopic.of(started.sourceOf(route));
        control.refreshOrFail();
        RouteOrders orders = RouteOrders.in(control, route);
        List<RoutePage.Given> history =
                orders.history().stream().map(RoutePage.Given::of).toList();
        Table table = new Table("TIME", "BY", "ORDER");
        history.forEach(given -> table.add(given.time(), given.by(), given.order()));
        return new Report(
                Map.of("standing", orders.standing(), "history", history),
                table + "Route " + route.id()
                        + (orders.standing().isEmpty()
                                ? " has no standing order."
                                : " is " + String.join(", and ", orders.standing()) + "."),
                ExitCodes.OK);
    }

    private static Table table(List<WaitingLetters.Letter> letters) {
        Table table = new Table("LETTER", "ORIGINAL", "TIME", "CAUSE");
        letters.forEach(letter -> table.add(letter.record(), letter.origin(), letter.time(), letter.cause()));
        return table;
    }
}
