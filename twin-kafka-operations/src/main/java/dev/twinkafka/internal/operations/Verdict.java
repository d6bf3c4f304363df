package dev.twinkafka.internal.operations;

/** What an operation came to. */
public enum Verdict {
    OK,
    /** It ran, and records are missing, differ or are blocked. */
    DATA_PROBLEM,
    /** It could not finish, most often because a cluster does not answer. */
    INCOMPLETE;

    static Verdict of(boolean dataProblem, boolean incomplete) {
        return dataProblem ? DATA_PROBLEM : incomplete ? INCOMPLETE : OK;
    }
}
