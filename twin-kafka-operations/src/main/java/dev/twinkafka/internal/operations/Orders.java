package dev.twinkafka.internal.operations;

import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.control.ControlRecord;
import dev.twinkafka.internal.control.ControlTopic;
import dev.twinkafka.internal.order.Acknowledgement;
import dev.twinkafka.internal.order.Order;
import dev.twinkafka.internal.order.RouteOrders;
import dev.twinkafka.internal.problem.Subject;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.route.TopicNames;
import dev.twinkafka.internal.support.Printable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.jspecify.annotations.Nullable;

/** Gives orders to every instance of one route, through its source's control topic, and waits until they are carried out. */
public final class Orders {

    /** Longer than a killed member stays in its group. */
    public static final Duration TIMEOUT = Duration.ofSeconds(20);

    private static final Duration LOOK = Duration.ofMillis(200);
    private static final int MAX_LETTERS = 1_000;

    private static final Pattern RATE = Pattern.compile("\\+?(\\d+(?:\\.\\d+)?) *([KMGT]?B)?(?:/S)?");

    private final Route route;
    private final Cluster source;
    private final ControlTopic control;
    private final String by;
    private final Duration timeout;
    private RouteMembers members = new RouteMembers(List.of());
    private RouteOrders orders = RouteOrders.NONE;

    /** Its methods throw a KafkaException if the source does not answer or refuses. */
    public Orders(Route route, Cluster source, String by, Duration timeout) {
        this.route = route;
        this.source = source;
        this.control = ControlTopic.of(source);
        this.by = by;
        this.timeout = timeout;
    }

    public OrderResult pause() {
        return standing(Order.of(Order.Action.PAUSE, by), "is paused");
    }

    public OrderResult resume() {
        return standing(Order.of(Order.Action.RESUME, by), "is resumed");
    }

    /** @param rate a size for each second, or {@code off} */
    public OrderResult throttle(String rate) {
        long bytes = bytesPerSecond(rate);
        return standing(
                Order.of(Order.Action.THROTTLE, by, bytes),
                bytes == 0
                        ? "has its configured rate again"
                        : "is throttled to " + Order.rateInWords(bytes) + " on each instance");
    }

    /** @return zero for {@code off} */
    public static long bytesPerSecond(String rate) {
        if (rate.matches("(?i)off|none|unlimited")) {
            return 0;
        }
        Matcher size = RATE.matcher(rate.strip().toUpperCase(Locale.ROOT));
        double bytes = size.matches()
                ? Double.parseDouble(size.group(1))
                        * Math.pow(1024, Order.RATE_UNITS.indexOf(requireNonNullElse(size.group(2), "B")))
                : 0;
        if (bytes < 1 || bytes >= 1e18) {
            throw new WrongRequestException(
                    Printable.quoted(rate)
                            + " is not a rate. Give the bytes for each second, such as 500KB or 10MB, or off. To stop the route, use pause.");
        }
        return (long) bytes;
    }

    private OrderResult standing(Order order, String state) {
        give(order);
        if (!await(() -> isAcknowledged(order))) {
            return unacknowledged(order, "The order stands.");
        }
        boolean nobody = members.all().isEmpty()
                && orders.acknowledgements().stream()
                        .noneMatch(each -> each.orders().contains(order.id()));
        return result(
                order,
                "Route " + route.id() + " " + state + "."
                        + (nobody ? " No instance is running it now; those that start will obey." : ""),
                Verdict.OK);
    }

    /**
     * @param to a dead-letter topic; null to leave the record out
     * @param routes all that are declared
     */
    public OrderResult skip(RecordName record, @Nullable String to, List<Route> routes) {
        if (to != null) {
            requireNoOtherUse(route, to, routes);
        }
        TopicInfo topic = record.topicOf(route, source);
        if (to != null
                && (!TopicNames.isLegal(to) || to.equals(source.settings().controlTopic()))) {

            throw new WrongRequestException(
                    Printable.quoted(to) + " cannot take dead letters. Name a topic that no route uses.");
        }
        Subject.OfRecord subject = new Subject.OfRecord(route.id(), record.topicPartition(), record.offset());
        List<Subject.OfRecord> blocking = Backlog.blocking(
                route, source.readingAdmin().groups().committed(route.source().group()));
        if (!blocking.contains(subject)) {
            return refusal(record + " is not a record that blocks route " + route.id() + ", so nothing was skipped. "
                    + (blocking.isEmpty()
                            ? "None does."
                            : "It is blocked at "
                                    + Printable.list(
                                            blocking.stream()
                                                    .map(Subject.OfRecord::name)
                                                    .toList(),
                                            ", ",
                                            10) + "."));
        }
        if (isStopped()) {
            return refusal("No instance is running route " + route.id() + ", so nothing was skipped.");
        }
        Order order =
                Order.of(Order.Action.SKIP, by, record, Long.toHexString(topic.shortId()), requireNonNullElse(to, ""));
        give(order);
        BooleanSupplier passed = () -> source.readingAdmin()
                        .groups()
                        .committed(route.source().group())
                        .getOrDefault(record.topicPartition(), new OffsetAndMetadata(0))
                        .offset()
                > record.offset();
        BooleanSupplier skipped = () -> orders.acknowledgements().stream()
                .anyMatch(each -> each.skipped().contains(order.id()));
        await(() -> isAcknowledged(order) && skipped.getAsBoolean() && passed.getAsBoolean());
        if (!passed.getAsBoolean() && !skipped.getAsBoolean()) {
            OrderResult failed = isAcknowledged(order)
                    ? result(
                            order,
                            "The route did not get past " + record + ", and the order is withdrawn."
                                    + whyBlocked(subject, to),
                            Verdict.DATA_PROBLEM)
                    : unacknowledged(order, "The order is withdrawn.");
            control.write(List.of(order.withdraw().toRecord(route)));
            await(() -> orders.acknowledgements().stream()
                    .filter(members::includes)
                    .noneMatch(each -> each.orders().contains(order.id())));
            if (!skipped.getAsBoolean()) {
                return failed;
            }
        }
        if (!passed.getAsBoolean()) {
            return result(
                    order,
                    record
                            + " was skipped, and the route has not yet committed an offset past it. Run status to see why.",
                    Verdict.INCOMPLETE);
        }
        String done = !skipped.getAsBoolean()
                ? "The route has got past " + record + ", and no instance says that it skipped it."
                : to == null
                        ? record + " was left out, and counts as skipped."
                        : record + " was written to " + to + ", and counts as dead-lettered."
                                + (to.equals(route.failures().deadLetterTopic())
                                        ? ""
                                        : " To replay it, make that topic the route's dlq-topic.");
        return isAcknowledged(order) ? result(order, done, Verdict.OK) : unacknowledged(order, done);
    }

    /** A letter there would enter a live stream, or lie where no page lists it. */
    static void requireNoOtherUse(Route route, String to, List<Route> routes) {
        for (Route other : to.equals(route.failures().deadLetterTopic()) ? List.<Route>of() : routes) {
            boolean sameSource = other.from().equals(route.from());
            boolean copies = other.source().topics().includes(to)
                    && (sameSource
                            || (other.to().equals(route.from())
                                    && to.equals(
                                            other.fixedTarget(to, other.from().label()))));
            if (copies || (sameSource && to.equals(other.failures().deadLetterTopic()))) {
                throw new WrongRequestException(Printable.quoted(to) + " cannot take dead letters, since route "
                        + other.id() + (copies ? " copies it." : " keeps its own there.")
                        + " Name a topic that no route uses.");
            }
        }
    }

    private String whyBlocked(Subject.OfRecord record, @Nullable String to) {
        String why =
                members.whyBlocked(record, orders).map(cause -> " " + cause).orElse("");
        return to == null
                ? why
                : why + " A record that is too large to read can only be skipped without a dead-letter topic.";
    }

    /** @param only dead letters, each by its own place or its original's; empty for all that wait */
    public OrderResult replay(List<RecordName> only, boolean dryRun) {
        Set<String> names = only.stream().map(RecordName::toString).collect(Collectors.toCollection(TreeSet::new));
        if (names.size() > MAX_LETTERS) {
            throw new WrongRequestException("At most " + MAX_LETTERS + " dead letters can be named at once.");
        }
        WaitingLetters waiting = WaitingLetters.of(
                route,
                control,
                MAX_LETTERS,
                letter -> only.isEmpty() || names.contains(letter.record()) || names.contains(letter.origin()));
        waiting.letters().forEach(letter -> names.removeAll(List.of(letter.record(), letter.origin())));
        if (!names.isEmpty()) {
            throw new WrongRequestException(
                    "No dead letter of route " + route.id() + " waits for " + Printable.list(names, ", ", 10)
                            + ", so nothing was replayed. List them with: dead-letters " + route.id());
        }
        if (dryRun || waiting.count() == 0) {
            return new OrderResult(
                    route.id(),
                    waiting.count() == 0
                            ? "No dead letter is waiting."
                            : letters(waiting.count()) + " would be replayed.",
                    List.of(),
                    List.of(),
                    waiting.letters(),
                    Verdict.OK);
        }
        if (isStopped() || orders.pause().isPresent()) {
            return refusal("Route " + route.id() + " is " + (orders.pause().isPresent() ? "paused" : "not running")
                    + ", so nothing was replayed.");
        }
        Stream<String> executor = Stream.of(members.all().get(0).consumerId());
        Order order = Order.of(
                Order.Action.REPLAY,
                by,
                Stream.concat(
                                executor,
                                waiting.letters().stream()
                                        .limit(only.isEmpty() ? 0 : MAX_LETTERS)
                                        .map(WaitingLetters.Letter::record))
                        .toArray());
        Predicate<WaitingLetters.Letter> failedAgain = waiting.successors(source);
        give(order);
        return awaitReplay(order, failedAgain);
    }

    private OrderResult awaitReplay(Order order, Predicate<WaitingLetters.Letter> failedAgain) {
        Supplier<Optional<Acknowledgement>> progress = () -> orders.acknowledgements().stream()
                .flatMap(each -> each.ofReplay(order.id()).stream())
                .findFirst();
        long read = -1;
        // It may take as long as it keeps reading.
        while (!await(() -> isAcknowledged(order)
                        && progress.get().filter(each -> !each.replayRunning()).isPresent())
                && progress.get().map(Acknowledgement::replayed).orElse(-1L) > read) {
            read = progress.get().orElseThrow().replayed();
        }
        Acknowledgement last = progress.get().orElse(null);
        if (last == null || !isAcknowledged(order)) {
            return unacknowledged(
                    order, last == null ? notBegun(order) : "It has read " + letters(last.replayed()) + ".");
        }
        if (last.replayRunning() || !last.replayProblem().isEmpty()) {
            return result(
                    order,
                    (last.replayRunning() ? "The replay goes on, and is not moving. " : "The replay ended early. ")
                            + last.replayProblem(),
                    Verdict.INCOMPLETE);
        }
        WaitingLetters again = WaitingLetters.of(route, control, MAX_LETTERS, failedAgain);
        long sent = last.replayed() - last.heldBack();
        OrderResult done = result(
                order,
                (again.count() > 0
                                ? "The replay failed for " + again.count() + " of " + letters(sent)
                                        + ". Those wait as new dead letters."
                                : last.replayed() == 0
                                        ? "Another replay has taken them meanwhile."
                                        : "Replayed " + letters(sent) + ".")
                        + (last.heldBack() == 0
                                ? ""
                                : " Held back " + letters(last.heldBack())
                                        + ", since the target has a newer value of the key."),
                Verdict.of(again.count() > 0, false));
        return new OrderResult(
                done.route(), done.message(), done.acknowledged(), done.silent(), again.letters(), done.verdict());
    }

    private String notBegun(Order order) {
        return orders.acknowledgements().stream()
                        .anyMatch(each -> each.replayRunning()
                                && each.members().contains(order.arguments().get(0)))
                ? "Another replay is under way, and this one follows it."
                : "No instance began the replay. Ask again.";
    }

    private static String letters(long count) {
        return count + (count == 1 ? " dead letter" : " dead letters");
    }

    private boolean isStopped() {
        look();
        return members.all().isEmpty();
    }

    /** Also clears away what is out of date. */
    private void give(Order order) {
        control.require();
        look();
        List<ControlRecord> records = new ArrayList<>(List.of(order.toRecord(route)));
        orders.outdated().forEach(old -> records.add(old.deletion(route)));
        orders.acknowledgements().stream()
                .filter(each -> !members.includes(each))
                .forEach(gone -> records.add(gone.deletion(route)));
        control.write(records);
    }

    private void look() {
        control.refreshOrFail();
        orders = RouteOrders.in(control, route);
        members = RouteMembers.of(route, source);
    }

    private boolean isAcknowledged(Order order) {
        return members.silentOn(order, orders).isEmpty();
    }

    private boolean await(BooleanSupplier done) {
        control.followed(true);
        try {
            for (long until = System.nanoTime() + timeout.toNanos();
                    System.nanoTime() - until < 0;
                    LockSupport.parkNanos(LOOK.toNanos())) {
                look();
                if (done.getAsBoolean()) {
                    return true;
                }
            }
            return false;
        } finally {
            control.followed(false);
        }
    }

    private OrderResult unacknowledged(Order order, String state) {
        List<String> silent = members.silentOn(order, orders);
        return result(
                order,
                state
                        + (isAcknowledged(order)
                                ? ""
                                : " "
                                        + (silent.isEmpty()
                                                ? "No instance has acknowledged it"
                                                : Printable.list(silent, ", ", 10) + " did not acknowledge it")
                                        + ". An instance may be frozen, run an older release, or lack Read and Write on "
                                        + source.settings().controlTopic() + "."),
                Verdict.INCOMPLETE);
    }

    private OrderResult refusal(String message) {
        return new OrderResult(route.id(), message, List.of(), List.of(), List.of(), Verdict.DATA_PROBLEM);
    }

    private OrderResult result(Order order, String message, Verdict verdict) {
        List<String> silent = members.silentOn(order, orders);
        return new OrderResult(
                route.id(),
                message,
                members.all().stream()
                        .map(RouteMembers::label)
                        .filter(label -> !silent.contains(label))
                        .toList(),
                silent,
                List.of(),
                verdict);
    }
}
