package dev.twinkafka.internal.schema.codec;

/** A place in a value that does not fit its Avro type. Each union branch that is tried in vain throws one, so it has no stack trace. */
final class Mismatch extends RuntimeException {

    private static final long serialVersionUID = 1L;

    private final String path;

    Mismatch(String path, String reason) {
        super(reason, null, false, false);
        this.path = path;
    }

    String path() {
        return path;
    }

    /** The same mismatch, as the enclosing record, array or map sees it. */
    Mismatch under(String step) {
        return new Mismatch(step + path, String.valueOf(getMessage()));
    }
}
