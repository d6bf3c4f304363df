package dev.twinkafka.internal.route;

/** What becomes of a record. */
public sealed interface Action permits Destination, Action.Task, Action.Terminal {

    /** Whether it runs user code or calls a registry. */
    boolean mayBlock();

    /** A bean consumes the record, and nothing is republished. */
    record Task(RecordHandler handler) implements Action {

        @Override
        public boolean mayBlock() {
            return true;
        }
    }

    /** The record goes no further: it is left out, or it is a fault. */
    enum Terminal implements Action {
        DROP,
        FAIL;

        @Override
        public boolean mayBlock() {
            return false;
        }
    }
}
