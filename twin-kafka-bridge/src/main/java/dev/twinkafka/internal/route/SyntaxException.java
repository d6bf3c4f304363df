package dev.twinkafka.internal.route;

/** A rule or a template that cannot be read, with the place of the mistake. */
public final class SyntaxException extends IllegalArgumentException {

    private static final long serialVersionUID = 1L;

    private final String mistake;

    private final int index;

    SyntaxException(String mistake, int index) {
        super(mistake + " at position " + (index + 1));
        this.mistake = mistake;
        this.index = index;
    }

    /** The same mistake, placed in a longer text in which the parsed part begins at {@code start}. */
    SyntaxException within(int start) {
        return new SyntaxException(mistake, start + index);
    }
}
