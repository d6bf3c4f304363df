package dev.twinkafka.internal.switchover.clients;

import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;

/** A listener's container, as the application knows it. It may run several poll loops. Two are equal if they are the same one. */
public interface ListenerContainer {

    String id();

    /** Empty for none. */
    String group();

    /** Those that it names, and those of its pattern that it has been assigned. */
    Set<String> topics();

    Optional<Pattern> pattern();

    /** Whether it reads a partition that has no offset from the beginning. */
    boolean readsFromBeginning();

    /** A commit with the metadata that the application gives its commits; empty if it gives none. */
    Optional<OffsetAndMetadata> ownCommit(long offset);

    /** How long after a stop it may be started beside a thread that hangs; empty if it must wait for that. */
    Optional<Duration> restartsAfter();

    boolean isRunning();

    void start();

    /** It does not wait for the listener. */
    void stop();
}
