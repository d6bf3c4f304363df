package dev.twinkafka.mirror;

import dev.twinkafka.bridge.Rig;
import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.internal.operations.CatchUp;
import dev.twinkafka.internal.operations.MoveStatus;
import dev.twinkafka.internal.operations.Plan;
import dev.twinkafka.internal.operations.RecordName;
import dev.twinkafka.internal.operations.Translation;
import dev.twinkafka.internal.operations.Verification;
import dev.twinkafka.internal.operations.move.Rehearsal;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.runtime.BridgeEngine;
import dev.twinkafka.internal.schema.Schemas;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Runs the operations of a move in a test's application. */
public final class Moves {

    private Moves() {}

    public static List<Route> routes(Rig.App app) {
        return app.context().getBean(BridgeEngine.class).routes();
    }

    public static Route route(Rig.App app, String id) {
        return routes(app).stream()
                .filter(route -> route.id().equals(id))
                .findFirst()
                .orElseThrow();
    }

    public static Clusters clusters(Rig.App app) {
        return app.context().getBean(Clusters.class);
    }

    public static MoveStatus status(Rig.App app) {
        return MoveStatus.of(
                routes(app),
                clusters(app),
                app.context().getBean(Schemas.class),
                () -> Rehearsal.of(clusters(app), routes(app)));
    }

    public static Plan plan(Rig.App app) {
        return Plan.of(routes(app), clusters(app));
    }

    static Verification verify(Rig.App app, Instant since) {
        return Verification.of(routes(app), clusters(app), since);
    }

    static Translation translate(Rig.App app, String record) {
        return Translation.of(route(app, "r"), clusters(app), RecordName.parse(record));
    }

    public static CatchUp.Result catchUp(Rig.App app) {
        return new CatchUp(app.context().getBean(BridgeEngine.class), clusters(app), Duration.ofSeconds(10), left -> {})
                .run();
    }

    /** Records whose values, and whose timestamps after a base, are their numbers. */
    static List<ProducerRecord<byte[], byte[]>> stamped(String topic, long base, int from, int to) {
        return IntStream.range(from, to)
                .mapToObj(number ->
                        new ProducerRecord<>(topic, 0, base + number, Rig.bytes("k" + number), Rig.bytes("" + number)))
                .toList();
    }
}
