package dev.twinkafka.internal.operations;

import static dev.twinkafka.internal.operations.Facts.BACK;
import static dev.twinkafka.internal.operations.Facts.BOTH_UP;
import static dev.twinkafka.internal.operations.Facts.OUT;
import static dev.twinkafka.internal.operations.Facts.PARTITION;
import static dev.twinkafka.internal.operations.Facts.caughtUp;
import static dev.twinkafka.internal.operations.Facts.cluster;
import static dev.twinkafka.internal.operations.Facts.fleet;
import static dev.twinkafka.internal.operations.Facts.fresh;
import static dev.twinkafka.internal.operations.Facts.outageOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.twinkafka.bridge.RouteStatus;
import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.route.Route;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class OverviewTests {

    private static final Aged<Names> NO_NAMES = new Aged<>(Names.NONE, 0, null);
    private static final long SECOND = 1_000_000_000L;

    private static WatchedRoute watched(Route route, Movement movement, Problem... problems) {
        return watched(route, movement, List.of(), problems);
    }

    private static WatchedRoute watched(Route route, Movement movement, List<String> split, Problem... problems) {
        RouteStatus.State state = problems.length == 0 ? RouteStatus.State.RUNNING : RouteStatus.State.WAITING;
        RouteStatus own = new RouteStatus(
                route.id(),
                state,
                route.id(),
                List.of("in"),
                0,
                new RouteStatus.Counts(0, 0, 0, 0, 0, 0, 0, 0, 0),
                Problem.messages(List.of(problems)),
                List.of(),
                null,
                List.of(),
                List.of(),
                null,
                null,
                route.from().label(),
                route.to().label(),
                Set.of(),
                split);
        return new WatchedRoute(route, own, List.of(problems), movement, null, new Trend());
    }

    private static WatchedRoute watched(Route route, Problem... problems) {
        return watched(route, Movement.after(null, fleet(route, 10, 10).backlog(), 0), problems);
    }

    @Test
    void clusterThatIsDownIsOneFindingAndTheOtherIsNotBlamed() {
        Problem[] both = {outageOf(ClusterName.PRIMARY, "timed out"), outageOf(ClusterName.SECONDARY, "timed out")};
        Aged<Snapshot> answer = fresh(
                List.of(cluster("primary", true), cluster("secondary", false)),
                new Snapshot.RouteFacts(OUT, null, null, "timed out"));

        Overview overview =
                Overview.of(answer, List.of(watched(OUT, both), watched(BACK, both)), NO_NAMES, List.of(both[1]));

        assertThat(overview.health()).isEqualTo(Overview.Health.ACT);
        assertThat(overview.findings())
                .extracting(Finding::title, Finding::routes)
                .containsExactly(tuple("The secondary cluster does not answer", List.of("out", "back")));
    }

    @Test
    void idleRouteToADeadClusterDoesNotShowAsRunning() {
        Aged<Snapshot> answer = fresh(List.of(cluster("primary", true), cluster("secondary", false)), caughtUp(OUT));

        assertThat(Overview.of(answer, List.of(watched(OUT)), NO_NAMES, List.of())
                        .routes())
                .extracting(Overview.Row::state)
                .containsExactly("WAITING");
    }

    @Test
    void groupOnBothClustersIsOneFindingToActOn() {
        List<WatchedRoute> routes =
                List.of(watched(OUT, null, List.of("billing")), watched(BACK, null, List.of("billing")));

        Overview overview = Overview.of(fresh(BOTH_UP, caughtUp(OUT), caughtUp(BACK)), routes, NO_NAMES, List.of());

        assertThat(overview.health()).isEqualTo(Overview.Health.ACT);
        assertThat(overview.findings()).singleElement().satisfies(finding -> {
            assertThat(finding.cause()).contains("billing", "processed twice");
            assertThat(finding.routes()).containsExactly("out", "back");
        });
    }

    @Test
    void outagesOfAClusterThatAnswersAreOneFindingForTheRoutesThatWait() {
        WatchedRoute waiting = watched(
                OUT, outageOf(ClusterName.SECONDARY, "no leader"), outageOf(ClusterName.SECONDARY, "too few replicas"));

        Overview overview = Overview.of(
                fresh(BOTH_UP, caughtUp(OUT), caughtUp(BACK)), List.of(waiting, watched(BACK)), NO_NAMES, List.of());

        assertThat(overview.findings())
                .extracting(Finding::title, Finding::cause, Finding::routes)
                .containsExactly(tuple(
                        "Waiting for the secondary cluster",
                        "secondary:1: no leader; too few replicas",
                        List.of("out")));
    }

    @Test
    void blockingRecordIsNamedWithItsCauseAndWithoutTheCommands() {
        WatchedRoute blocked = watched(OUT, Problem.blockedBy("out", PARTITION, 10, "It is too large."));

        assertThat(Overview.of(fresh(BOTH_UP, caughtUp(OUT)), List.of(blocked), NO_NAMES, List.of())
                        .findings())
                .extracting(Finding::record, Finding::cause, Finding::routes)
                .containsExactly(tuple("in-0@10", "It is too large.", List.of("out")));
    }

    @Test
    void oldFactsMakeNoClaimEitherWay() {
        for (boolean reachable : List.of(true, false)) {
            Snapshot snapshot = new Snapshot(
                    List.of(cluster("primary", true), cluster("secondary", reachable)), List.of(caughtUp(OUT)), null);

            Overview overview = Overview.of(
                    new Aged<>(snapshot, Overview.TRUSTED.toMillis() + 1, null),
                    List.of(watched(OUT)),
                    NO_NAMES,
                    List.of());

            assertThat(overview.health()).isEqualTo(Overview.Health.UNKNOWN);
            assertThat(overview.routes())
                    .extracting(Overview.Row::state, Overview.Row::lag)
                    .containsExactly(tuple("UNKNOWN", null));
        }
    }

    @Test
    void routeThatIsBehindIsWellOnlyWhileItIsSeenToMove() {
        Movement first = Movement.after(null, fleet(OUT, 1, 10).backlog(), 0);
        Movement moved = Movement.after(first, fleet(OUT, 5, 10).backlog(), 3 * SECOND);
        Movement still = Movement.after(moved, fleet(OUT, 5, 10).backlog(), 6 * SECOND);
        Movement stalled = Movement.after(still, fleet(OUT, 5, 10).backlog(), 24 * SECOND);

        assertThat(moved.offsets()).isEqualTo(4);
        assertThat(Stream.of(first, moved, still, stalled)
                        .map(movement -> Overview.of(
                                        fresh(BOTH_UP, new Snapshot.RouteFacts(OUT, fleet(OUT, 5, 10), null, null)),
                                        List.of(watched(OUT, movement)),
                                        NO_NAMES,
                                        List.of())
                                .health()))
                .containsExactly(
                        Overview.Health.UNKNOWN, Overview.Health.OK, Overview.Health.UNKNOWN, Overview.Health.WATCH);
    }
}
