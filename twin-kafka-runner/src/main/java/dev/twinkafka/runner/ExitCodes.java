package dev.twinkafka.runner;

import dev.twinkafka.internal.operations.Verdict;

/** What a script can rely on. */
final class ExitCodes {

    /** Not an exit code: the routes run on in their own threads. */
    static final int STILL_RUNNING = -1;

    static final int OK = 0;

    /** The command ran, and records are missing, differ or are blocked. */
    static final int DATA = 1;

    /** A wrong flag or setting. */
    static final int USAGE = 2;

    /** The command could not finish, most often because a cluster does not answer. */
    static final int INCOMPLETE = 3;

    private ExitCodes() {}

    static int of(Verdict verdict) {
        return switch (verdict) {
            case OK -> OK;
            case DATA_PROBLEM -> DATA;
            case INCOMPLETE -> INCOMPLETE;
        };
    }
}
