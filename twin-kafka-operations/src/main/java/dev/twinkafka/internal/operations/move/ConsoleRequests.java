package dev.twinkafka.internal.operations.move;

import dev.twinkafka.internal.config.InvalidSettingException;
import dev.twinkafka.internal.operations.MigrationView;
import dev.twinkafka.internal.operations.Reply;
import dev.twinkafka.internal.operations.WrongRequestException;
import dev.twinkafka.internal.support.Threads;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Runs the console's moves, handovers and retirements, and keeps the latest about each subject, so that every page shows
 * the same. Any thread may use it.
 */
public final class ConsoleRequests {

    private static final int MOST_AT_ONCE = 8;
    private static final Duration CHECK_KEPT = Duration.ofMinutes(2);
    private static final Duration KEPT = Duration.ofMinutes(30);

    public enum Kind {
        SWITCHOVER,
        HANDOVER,
        RETIRE
    }

    /** @param subjects names, a group or a cluster */
    public record Request(
            Kind kind, List<String> subjects, @Nullable String to, boolean dryRun, boolean force, String by) {

        boolean overlaps(Request other) {
            return kind == other.kind && !Collections.disjoint(subjects, other.subjects);
        }

        boolean concerns(String name) {
            return kind == Kind.RETIRE || (kind == Kind.SWITCHOVER && subjects.contains(name));
        }
    }

    /**
     * @param progress what it waits for
     * @param reply null while it is under way
     */
    public record Shown(
            Request request,
            Instant time,
            String progress,
            @Nullable Reply reply) {

        /** Whether the list of moves, which every runner can read, has taken it over. */
        public boolean isAmong(List<MigrationView.Move> moves) {
            return request.kind() == Kind.SWITCHOVER
                    && !request.dryRun()
                    && moves.stream()
                            .anyMatch(move -> !move.time().isBefore(time)
                                    && !Collections.disjoint(move.names(), request.subjects()));
        }
    }

    private static final class Held {
        private Shown shown;
        private Optional<List<Object>> stamp = Optional.empty();
        private Instant until = Instant.MAX;

        Held(Shown shown) {
            this.shown = shown;
        }
    }

    private final Function<Predicate<String>, Optional<List<Object>>> stamps;
    private final Function<RuntimeException, String> describe;
    private final List<Held> held = new ArrayList<>();

    /** @param stamps gives the state of things for some names, with whose change a result stops being true */
    public ConsoleRequests(
            Function<Predicate<String>, Optional<List<Object>>> stamps, Function<RuntimeException, String> describe) {
        this.stamps = stamps;
        this.describe = describe;
    }

    /**
     * @param work is given a way to say what it waits for
     * @throws WrongRequestException while another request about the same is under way
     */
    public synchronized CompletableFuture<Reply> begin(Request request, Function<Consumer<String>, Reply> work) {
        List<Request> running = held.stream()
                .map(each -> each.shown)
                .filter(shown -> shown.reply() == null)
                .map(Shown::request)
                .toList();
        if (running.size() >= MOST_AT_ONCE || running.stream().anyMatch(request::overlaps)) {
            throw new WrongRequestException(
                    (running.size() >= MOST_AT_ONCE ? MOST_AT_ONCE + " requests are" : "Another request about it is")
                            + " under way. Wait, and ask again.");
        }
        held.removeIf(
                each -> each.shown.request().overlaps(request) || Instant.now().isAfter(each.until));
        Held own = new Held(new Shown(request, Instant.now().truncatedTo(ChronoUnit.MILLIS), "", null));
        held.add(own);
        return CompletableFuture.supplyAsync(
                () -> attempt(own, work),
                task -> Threads.daemons("twin-kafka-console-").newThread(task).start());
    }

    private Reply attempt(Held own, Function<Consumer<String>, Reply> work) {
        Reply reply = Reply.failure("It ran out of memory.");
        try {
            reply = work.apply(progress -> update(own, progress, null));
        } catch (WrongRequestException | InvalidSettingException e) {
            reply = new Reply(
                    Reply.Tone.BAD,
                    "Refused. Nothing was changed.",
                    List.of(String.valueOf(e.getMessage())),
                    List.of());
        } catch (RuntimeException e) {
            reply = Reply.failure(describe.apply(e));
        } finally {
            update(own, "", reply);
        }
        return reply;
    }

    private synchronized void update(Held own, String progress, @Nullable Reply reply) {
        Request request = own.shown.request();
        own.shown = new Shown(request, own.shown.time(), progress, reply);
        if (reply != null) {
            own.stamp = stamps.apply(request::concerns);
            own.until = Instant.now().plus(request.dryRun() ? CHECK_KEPT : KEPT);
        }
    }

    /** Those that are under way, and the results that are still true. What a handover or a retirement has done stays so. */
    public synchronized List<Shown> shown() {
        held.removeIf(each -> Instant.now().isAfter(each.until) || isOutdated(each));
        return held.stream().map(each -> each.shown).toList();
    }

    private boolean isOutdated(Held each) {
        Request request = each.shown.request();
        if (each.shown.reply() == null || !(request.dryRun() || request.kind() == Kind.SWITCHOVER)) {
            return false;
        }
        Optional<List<Object>> now = stamps.apply(request::concerns);
        each.stamp = each.stamp.or(() -> now);
        return !now.equals(each.stamp);
    }
}
