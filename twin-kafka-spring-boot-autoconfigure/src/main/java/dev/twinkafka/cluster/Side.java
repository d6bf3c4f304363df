package dev.twinkafka.cluster;

import dev.twinkafka.Internal;
import java.util.Locale;

/** Which of an application's two clusters is meant. */
public enum Side {

    /** The cluster that Spring Boot configures under {@code spring.kafka.*}. */
    PRIMARY,

    /** The cluster configured under {@code secondary.kafka.*}. */
    SECONDARY;

    /** The other of the two. */
    public Side other() {
        return this == PRIMARY ? SECONDARY : PRIMARY;
    }

    /** This side's spelling of one of the keys that have a twin, given as the primary spells it. */
    @Internal
    public String key(String primaryKey) {
        return this == PRIMARY ? primaryKey : "secondary." + primaryKey;
    }

    /** The name as configuration and messages spell it: {@code primary} or {@code secondary}. */
    @Internal
    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
