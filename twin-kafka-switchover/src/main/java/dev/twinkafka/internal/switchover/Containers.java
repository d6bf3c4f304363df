package dev.twinkafka.internal.switchover;

import dev.twinkafka.internal.switchover.clients.ListenerContainer;
import java.util.List;
import java.util.Set;

/** What the application context knows of its Kafka clients. */
public interface Containers {

    /** Why a listener that seeks cannot move, with the cure. */
    String SEEKS =
            "seeks when it is assigned a partition, so it would not go on at its next record on the other cluster."
                    + " Let its group's offsets position it";

    /** Those that follow the active cluster, whether or not they run. */
    List<ListenerContainer> following();

    List<RebuiltClient> rebuilt();

    /** Those that the application may write one day, by its topic beans and its templates' defaults. */
    Set<String> declaredTopics();

    /** The clients that could not follow a move and that start-up did not see, each with its cure. */
    List<String> obstacles();
}
