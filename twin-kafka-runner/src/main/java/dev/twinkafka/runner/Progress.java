package dev.twinkafka.runner;

import java.io.PrintWriter;
import java.util.Locale;
import java.util.concurrent.TimeUnit;

/** Shows how a long copy goes: a bar on a terminal, and otherwise a line now and then. */
final class Progress implements AutoCloseable {

    private static final int BAR_WIDTH = 24;

    private static final long LINE_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final PrintWriter out;

    private final boolean terminal;

    /** What was left at the first update. */
    private long total = -1;

    private final long startedAt = System.nanoTime();

    private long printedAt = startedAt;

    Progress(PrintWriter out, boolean terminal) {
        this.out = out;
        this.terminal = terminal;
    }

    void update(long left) {
        total = total < 0 ? left : total;
        long now = System.nanoTime();
        long done = Math.max(0, total - left);
        double rate = done * 1e9 / (now - startedAt);
        String line = (total == 0 ? 100 : done * 100 / total) + "% " + describe(left, rate, rate);
        if (terminal && total > 0) {
            int filled = (int) (done * BAR_WIDTH / total);
            out.print("\r[" + "#".repeat(filled) + "-".repeat(BAR_WIDTH - filled) + "] " + line + "\033[K");
        } else if (now - printedAt >= LINE_NANOS) {
            printedAt = now;
            out.println(line);
        }
        out.flush();
    }

    /** @param gain how fast the lag shrinks, which on a live source is less than the rate */
    static String describe(long lag, double rate, double gain) {
        long seconds = gain > 0 ? Math.round(lag / gain) : -1;
        return String.format(
                Locale.ROOT,
                "%,.0f records/s, %,d to go, %s",
                rate,
                lag,
                seconds < 0
                        ? "not gaining"
                        : String.format(
                                Locale.ROOT, "%d:%02d:%02d left", seconds / 3600, seconds / 60 % 60, seconds % 60));
    }

    @Override
    public void close() {
        if (terminal) {
            out.print("\r\033[K");
            out.flush();
        }
    }
}
