package dev.twinkafka.internal.operations;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.bridge.RouteStatus;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A route's rate and lag over the last half hour. It does no I/O. Any thread may use it. */
public final class Trend {

    private static final Duration KEPT = Duration.ofMinutes(30);

    /** Points further apart than this say nothing of the time between them. */
    private static final long MAX_GAP_MS = 30_000;

    /** Over which the time left is estimated. */
    private static final long RECENT_MS = 20_000;

    /** @param time in milliseconds since 1970 */
    public record Point(
            long time, @Nullable Double rate, @Nullable Long lag) {}

    private final Deque<Point> points = new ArrayDeque<>();
    private long paceSince;

    /**
     * @param progress the records or offsets since the last point
     * @param lag negative while it is not known
     */
    synchronized void add(long time, long progress, long lag) {
        Point last = points.peekLast();
        boolean follows = last != null && time > last.time() && time - last.time() <= MAX_GAP_MS;
        if (last != null && !follows) {
            points.add(new Point(last.time() + 1, null, null));
        }
        points.add(new Point(
                time,
                last != null && follows ? Double.valueOf(progress * 1000.0 / (time - last.time())) : null,
                lag < 0 ? null : lag));
        points.removeIf(point -> time - point.time() > KEPT.toMillis());
    }

    /** The source records that an instance has dealt with since its start. */
    public static long done(RouteStatus status) {
        RouteStatus.Counts counts = status.counts();
        return counts.copied() + counts.filtered() + counts.looped() + counts.deadLettered() + counts.skipped();
    }

    synchronized List<Point> points() {
        return List.copyOf(points);
    }

    synchronized @Nullable Double rate() {
        return points.isEmpty() ? null : points.getLast().rate();
    }

    /** After an order, the points so far say nothing of the pace to come. */
    synchronized void forgetPace(long time) {
        paceSince = time;
    }

    /** At the pace of the last step, and of those before it that were much the same. Null unless the lag is shrinking. */
    synchronized @Nullable Long secondsLeft() {
        List<Point> recent = points.stream()
                .filter(point -> point.time() >= paceSince && points.getLast().time() - point.time() <= RECENT_MS)
                .toList();
        int last = recent.size() - 1;
        double present = last < 1 ? 0 : gain(recent.get(last - 1), recent.get(last));
        if (present <= 0) {
            return null;
        }
        int first = last - 1;
        while (first > 0 && Math.abs(gain(recent.get(first - 1), recent.get(first)) - present) <= present / 2) {
            first--;
        }
        return Math.round(requireNonNull(recent.get(last).lag()) / gain(recent.get(first), recent.get(last)));
    }

    /** By how much the lag shrinks each second; 0 where that is not known. */
    private static double gain(Point from, Point to) {
        return from.lag() == null || to.lag() == null || to.time() <= from.time()
                ? 0
                : (from.lag() - to.lag()) * 1000.0 / (to.time() - from.time());
    }
}
