package dev.twinkafka.internal.operations;

/** An operation was asked for something that does not exist or cannot be. Nothing was changed. */
public final class WrongRequestException extends RuntimeException {

    private static final long serialVersionUID = 1L;

    public WrongRequestException(String message) {
        super(message);
    }
}
