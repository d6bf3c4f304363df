package dev.twinkafka.internal.cluster.client;

import org.jspecify.annotations.Nullable;

/**
 * What one probe of a cluster found.
 *
 * @param error what went wrong, free of secrets, or null if the cluster answered
 * @param likelyCause the probable reason, in an operator's words
 * @param refused true if the cluster was reached and turned the client away, so that waiting will not help
 */
public record Reachability(@Nullable String error, @Nullable String likelyCause, boolean refused) {

    static final Reachability ANSWERED = new Reachability(null, null, false);

    public boolean answered() {
        return error == null;
    }
}
