package dev.twinkafka.runner;

import dev.twinkafka.internal.operations.Reply;
import dev.twinkafka.internal.operations.Retiring;
import dev.twinkafka.internal.operations.Verdict;
import dev.twinkafka.internal.operations.WrongRequestException;
import dev.twinkafka.internal.support.Printable;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.springframework.boot.convert.DurationStyle;

/** Shows what became of a retirement, and how far its watch has got. */
final class RetireReport {

    private static final Duration LONGEST_QUIET = Duration.ofDays(31);
    private static final long LINE_NANOS = TimeUnit.SECONDS.toNanos(10);

    private RetireReport() {}

    /** A bare number is refused, since it would be taken for milliseconds. */
    static Duration quiet(String text) {
        try {
            Duration quiet = DurationStyle.detectAndParse(text);
            if (!text.matches("[+-]?0*[1-9]\\d*") && !quiet.isNegative() && quiet.compareTo(LONGEST_QUIET) <= 0) {
                return quiet;
            }
            throw new IllegalArgumentException();
        } catch (IllegalArgumentException | ArithmeticException e) {
            throw new WrongRequestException("--quiet: " + Printable.quoted(text)
                    + " is not a time from 0s to 31d. Write it with its unit, as 30s or 5m.");
        }
    }

    static Consumer<Duration> progress(PrintWriter out) {
        AtomicLong dueAt = new AtomicLong(System.nanoTime());
        return left -> {
            if (!left.isZero() && System.nanoTime() - dueAt.get() >= 0) {
                dueAt.set(System.nanoTime() + LINE_NANOS);
                out.println("Watching for clients' writes and commits: "
                        + left.plusMillis(500).toSeconds() + " s to go.");
                out.flush();
            }
        };
    }

    static Report of(Retiring.Result result, boolean undo) {

        return Report.of(
                result,
                Reply.of(result, undo).headline() + "\n" + Table.remarks(result.errors())
                        + Table.remarks(result.reasons())
                        + Table.remarks(result.inUseBy().stream()
                                .map(remnant -> "- " + remnant.inWords(Integer.MAX_VALUE))
                                .toList())
                        + Table.remarks(result.warnings()),
                switch (result.outcome()) {
                    case REFUSED -> Verdict.DATA_PROBLEM;
                    case INCOMPLETE -> Verdict.INCOMPLETE;
                    default -> Verdict.OK;
                });
    }
}
