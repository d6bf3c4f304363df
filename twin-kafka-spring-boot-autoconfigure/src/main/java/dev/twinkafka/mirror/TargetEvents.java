package dev.twinkafka.mirror;

import dev.twinkafka.Internal;
import java.util.Optional;
import org.apache.kafka.common.KafkaException;

/** What a route is told of its target topics. */
@Internal
public interface TargetEvents {

    /** A target that is wanted has not been looked at yet. */
    void refreshWanted();

    void notice(String key, String message);

    /**
     * Counts and reports the copies that went with a deleted target.
     *
     * @return what was reported; empty if nothing had been copied to it
     * @throws KafkaException if a cluster does not answer
     */
    Optional<String> targetDeleted(SourceTopic source, String target);
}
