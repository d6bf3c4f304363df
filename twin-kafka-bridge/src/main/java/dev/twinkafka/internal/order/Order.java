package dev.twinkafka.internal.order;

import dev.twinkafka.internal.control.ControlRecord;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.route.TopicNames;
import dev.twinkafka.internal.support.Printable;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;

/**
 * An operator's order to every instance of one route.
 *
 * @param by who gave it, as far as that is known
 * @param arguments for a throttle its bytes a second; for a skip the record, its topic's short id and the dead-letter
 *     topic or nothing; for a replay the member that is to run it, and then the letters unless it is of all
 * @param withdrawn whether it was taken back because it could not be carried out
 */
public record Order(String id, Action action, Instant time, String by, boolean withdrawn, List<String> arguments) {

    /** Each is 1,024 of the one before. */
    public static final List<String> RATE_UNITS = List.of("B", "KB", "MB", "GB", "TB");

    static final String KIND = "order";

    /** What is ordered. */
    public enum Action {
        PAUSE,
        RESUME,
        THROTTLE,
        SKIP,
        REPLAY
    }

    public static Order of(Action action, String by, Object... arguments) {
        return new Order(
                Uuid.randomUuid().toString(),
                action,
                Instant.now().truncatedTo(ChronoUnit.SECONDS),
                Printable.of(by, 100),
                false,
                Stream.of(arguments).map(String::valueOf).toList());
    }

    static Optional<Order> of(ControlRecord record) {
        return record.read((key, value) -> new Order(
                        key.get(2),
                        Action.valueOf(value.get(0)),
                        Instant.ofEpochMilli(Long.parseLong(value.get(1))),
                        Printable.of(value.get(2), 100),
                        Boolean.parseBoolean(value.get(3)),
                        value.subList(4, value.size())))
                .filter(Order::isWhole);
    }

    private boolean isWhole() {
        return switch (action) {
            case THROTTLE -> !arguments.isEmpty() && arguments.get(0).matches("\\d{1,18}");
            case SKIP -> arguments.size() >= 3 && (arguments.get(2).isEmpty() || TopicNames.isLegal(arguments.get(2)));
            case REPLAY -> !arguments.isEmpty();
            default -> true;
        };
    }

    public ControlRecord toRecord(Route route) {
        return ControlRecord.of(
                KIND,
                List.of(route.source().group(), route.id(), id),
                Stream.concat(Stream.of(action, time.toEpochMilli(), by, withdrawn), arguments.stream())
                        .toList());
    }

    public ControlRecord deletion(Route route) {
        return ControlRecord.of(KIND, List.of(route.source().group(), route.id(), id), null);
    }

    public Order withdraw() {
        return new Order(id, action, time, by, true, arguments);
    }

    /** As it would be typed. */
    public String describe() {
        String what = switch (action) {
            case THROTTLE ->
                arguments.get(0).equals("0") ? " off" : " " + rateInWords(Long.parseLong(arguments.get(0)));
            case SKIP -> " " + arguments.get(0) + (arguments.get(2).isEmpty() ? "" : " --to " + arguments.get(2));
            case REPLAY ->
                arguments.size() == 1
                        ? ""
                        : " --only " + Printable.list(arguments.subList(1, arguments.size()), " ", 3);
            default -> "";
        };
        return Printable.of(action.name().toLowerCase(Locale.ROOT) + what + (withdrawn ? " (withdrawn)" : ""), 400);
    }

    /** In the largest unit that it fills, as it could be typed. */
    public static String rateInWords(long bytesPerSecond) {
        int power = Math.min(RATE_UNITS.size() - 1, (63 - Long.numberOfLeadingZeros(Math.max(1, bytesPerSecond))) / 10);
        return BigDecimal.valueOf(bytesPerSecond)
                        .divide(BigDecimal.valueOf(1L << (10 * power)), 2, RoundingMode.HALF_UP)
                        .stripTrailingZeros()
                        .toPlainString()
                + RATE_UNITS.get(power) + "/s";
    }
}
