package dev.twinkafka.internal.config;

import org.jspecify.annotations.Nullable;

/** A setting that cannot work. Its failure analyzer prints it in place of a stack trace. */
public final class InvalidSettingException extends RuntimeException {

    private static final long serialVersionUID = 1L;

    private final String problem;

    private final String fix;

    /**
     * @param problem what is wrong, naming the key and, unless it is a secret, the value
     * @param fix what to do about it
     */
    public InvalidSettingException(String problem, String fix) {
        super(problem + " " + fix);
        this.problem = problem;
        this.fix = fix;
    }

    /** The usual shape: a key, its value, and why that cannot work. Never pass a secret as the value. */
    public static InvalidSettingException of(String key, @Nullable Object value, String reason, String fix) {
        String state = value == null ? " is not set: " : " is '" + value + "': ";
        return new InvalidSettingException(key + state + reason + ".", fix);
    }

    /** The same error, led by the route, file or method that it was found in. */
    public InvalidSettingException in(String place) {
        return new InvalidSettingException(place + ": " + problem, fix);
    }

    public String problem() {
        return problem;
    }

    public String fix() {
        return fix;
    }
}
