package dev.twinkafka.benchmark;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.faults.lab.Time;
import dev.twinkafka.switchover.Switchover;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import org.springframework.util.Assert;

/** For how long sends are held in a move of many groups and partitions, against a move of few. */
final class MoveGrowth {

    private static final int SENDS_PER_SECOND = 50;

    private MoveGrowth() {}

    static String run(TwoClusters clusters, int rounds, double scale) {
        Shop.Size size = new Shop.Size("many", Math.max(1, (int) (100 * scale)), 1, 10);
        try (Shop small = new Shop(clusters, new Shop.Size("few", 1, 1, 3));
                Shop large = new Shop(clusters, size)) {
            List.of(small, large).forEach(Shop::awaitMovable);
            return Turns.take(1, 2 * rounds, List.of(() -> move(small), () -> move(large)))
                    .row(
                            1,
                            String.format(
                                    Locale.ROOT,
                                    "Sends held in a move of %,d groups and %,d partitions, to one of 1 group and 3",
                                    size.groups(),
                                    size.allPartitions()),
                            "At most 4");
        }
    }

    private static double move(Shop shop) {
        CompletableFuture<Switchover.Result> move = shop.switchover()
                .moveTo(requireNonNull(shop.switchover().status().standbyCluster()));
        double held = shop.sendUntil(move, SENDS_PER_SECOND);
        Assert.state(
                Time.result(move).outcome() == Switchover.Outcome.MOVED, () -> "The move failed: " + Time.result(move));
        // A record that was lost or is repeated shows by the one that follows it.
        shop.sendToAll(1);
        return held;
    }
}
