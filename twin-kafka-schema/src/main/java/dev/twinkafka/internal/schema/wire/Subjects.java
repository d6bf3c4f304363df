package dev.twinkafka.internal.schema.wire;

/** Subject names and their contexts, which are written {@code :.context:subject}. */
public final class Subjects {

    private Subjects() {}

    /** The subject's {@code :.context:} prefix, or nothing. */
    public static String contextOf(String subject) {
        return subject.startsWith(":.") ? subject.substring(0, subject.indexOf(':', 1) + 1) : "";
    }

    public static String withoutContext(String subject) {
        return subject.substring(contextOf(subject).length());
    }

    /** Whether both are in one context. The default one may be left out, or be written {@code :.:}. */
    public static boolean shareContext(String one, String other) {
        return contextOf(inContext(":.:", one)).equals(contextOf(inContext(":.:", other)));
    }

    /** Puts the subject in the context that the prefix names, unless it names its own. */
    public static String inContext(String prefix, String subject) {
        return contextOf(subject).isEmpty() ? prefix + subject : subject;
    }
}
