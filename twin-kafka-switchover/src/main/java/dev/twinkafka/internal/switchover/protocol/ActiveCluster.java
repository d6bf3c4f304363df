package dev.twinkafka.internal.switchover.protocol;

import dev.twinkafka.internal.cluster.ClusterIdentity;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Which of some clusters is active, by what their control topics say of one name. The highest epoch on any wins.
 *
 * @param activation null if none has been recorded
 * @param index of the active cluster among them. Unless that is known, it is the one that may prove to be it
 */
public record ActiveCluster(@Nullable Activation activation, int index, Certainty certainty) {

    public enum Certainty {
        KNOWN,
        /** It is none of those that have answered. */
        UNHEARD,
        /** It is none of them. */
        ELSEWHERE
    }

    /** @param logs the primary's first */
    public static ActiveCluster among(List<MoveLog> logs) {
        List<Optional<Activation>> held =
                logs.stream().map(log -> Optional.ofNullable(log.highest())).toList();
        Activation highest = held.stream()
                .flatMap(Optional::stream)
                .reduce((one, other) -> other.replaces(one) ? other : one)
                .orElse(null);
        if (highest == null) {
            return new ActiveCluster(
                    null, Math.max(0, first(logs, at -> !logs.get(at).isGone())), Certainty.KNOWN);
        }
        IntFunction<Optional<Activation>> same = at -> held.get(at).filter(each -> !highest.isAfter(each));
        IntPredicate saysHere = at -> same.apply(at).filter(Activation::here).isPresent();
        int here = first(logs, saysHere.and(at -> !logs.get(at).isGone()));
        ClusterIdentity named = highest.cluster();
        if (here >= 0) {
            return new ActiveCluster(
                    highest.with(true, named != null ? named : logs.get(here).identity()), here, Certainty.KNOWN);
        }
        // An earlier release named no cluster, and meant the other of two.
        int known = first(
                logs,
                saysHere.or(at ->
                        named == null ? same.apply(at).isEmpty() : logs.get(at).is(named)));
        int unheard = first(
                logs, at -> logs.get(at).identity() == null && same.apply(at).isEmpty());
        return known >= 0
                ? new ActiveCluster(highest, known, Certainty.KNOWN)
                : new ActiveCluster(
                        highest, Math.max(0, unheard), unheard >= 0 ? Certainty.UNHEARD : Certainty.ELSEWHERE);
    }

    private static int first(List<MoveLog> logs, IntPredicate wanted) {
        for (int at = 0; at < logs.size(); at++) {
            if (wanted.test(at)) {
                return at;
            }
        }
        return -1;
    }
}
