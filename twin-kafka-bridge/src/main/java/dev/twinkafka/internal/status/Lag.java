package dev.twinkafka.internal.status;

import java.util.Collection;

/**
 * Where a route stands in one source partition. Every lag that is shown or waited for is counted here.
 *
 * @param position every record below it is delivered; negative while that is not known
 * @param end the high watermark, so what an open transaction holds back counts too; negative while it is not known
 */
public record Lag(long position, long end) {

    /** Stands for a position, an end or a lag for which there is no fresh answer. */
    public static final long UNKNOWN = -1;

    /** Unknown if any is. */
    public static long total(Collection<Lag> lags) {
        return lags.stream().anyMatch(lag -> lag.offsets() == UNKNOWN)
                ? UNKNOWN
                : lags.stream().mapToLong(Lag::offsets).sum();
    }

    public long offsets() {
        return position < 0 || end < 0 ? UNKNOWN : Math.max(0, end - position);
    }

    /** Where the end was asked for after the position, this shows a truncation, and a lag of 0 then means nothing. */
    public boolean beyondEnd() {
        return end >= 0 && position > end;
    }
}
