package dev.twinkafka.internal.switchover;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.place.Arrival;
import dev.twinkafka.internal.place.TopicPlaces;
import dev.twinkafka.internal.switchover.protocol.Uses;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** The coordinator's own work on the clusters' topics and groups. Each method returns what stands in the way. */
public interface MoveTasks extends AutoCloseable {

    /**
     * What the tasks of one request go by.
     *
     * @param names those that move
     * @param arrival how the applications came to the cluster that they are on
     * @param recorder writes places to both control topics
     * @param ended whether the move has got an outcome meanwhile
     */
    record Context(
            Cluster source,
            Cluster target,
            Set<String> names,
            String move,
            Arrival arrival,
            Consumer<List<TopicPlaces>> recorder,
            BooleanSupplier ended) {}

    /** Writes nothing, so it is the same for a dry run. */
    List<String> check(Uses uses, long deadline);

    /** With every listener at rest: puts the groups on the target, so that little is left for when sends are held. */
    List<String> placeGroups(Uses uses, long deadline);

    /** With every send held: waits until the target has all that was acknowledged, and sees that the places stand. */
    List<String> drain(Uses uses, long deadline);

    /** Unless it is a dry run, gives the groups an offset on the target where they have none. */
    List<String> prepareForce(Uses uses, boolean dryRun);

    /** What does not stand in the way, and has to be said. */
    List<String> warnings();

    @Override
    void close();
}
