package dev.twinkafka.internal.operations.move;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.switchover.MoveTasks;
import dev.twinkafka.internal.switchover.protocol.Uses;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;

/** The coordinator's work, for clusters that routes connect. */
final class RouteTasks implements MoveTasks {

    private final Context context;
    private final MoveWork planned;
    private final List<String> ofForce = new ArrayList<>();

    RouteTasks(Context context, List<Route> routes) {
        this.context = context;
        this.planned = new MoveWork(context, routes);
    }

    @Override
    public List<String> check(Uses uses, long deadline) {
        return planned.check(uses, deadline);
    }

    @Override
    public List<String> placeGroups(Uses uses, long deadline) {
        return planned.placeGroups(uses, deadline);
    }

    @Override
    public List<String> drain(Uses uses, long deadline) {
        return planned.drain(uses, deadline);
    }

    @Override
    public List<String> prepareForce(Uses uses, boolean placing, boolean dryRun) {
        Cluster survivor = context.target();
        ofForce.addAll(Stranded.describe(context.source(), survivor, uses));
        try {
            ofForce.addAll(placing ? UnsyncedPartitions.place(survivor, uses, context.arrival(), dryRun) : List.of());
            return List.of();
        } catch (KafkaException e) {
            return List.of("The groups' offsets on the " + survivor.alias() + " cluster could not be made sure of: "
                    + survivor.describe(e));
        }
    }

    @Override
    public List<String> warnings() {
        return Stream.concat(planned.warnings().stream(), ofForce.stream()).toList();
    }

    @Override
    public Map<String, Long> lastCopies() {
        return planned.lastCopies();
    }

    @Override
    public void close() {
        planned.close();
    }
}
