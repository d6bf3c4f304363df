package dev.twinkafka.internal.operations;

import static dev.twinkafka.internal.operations.Facts.BACK;
import static dev.twinkafka.internal.operations.Facts.BOTH_UP;
import static dev.twinkafka.internal.operations.Facts.OUT;
import static dev.twinkafka.internal.operations.Facts.caughtUp;
import static dev.twinkafka.internal.operations.Facts.cluster;
import static dev.twinkafka.internal.operations.Facts.fleet;
import static dev.twinkafka.internal.operations.Facts.fresh;
import static dev.twinkafka.internal.operations.Facts.reader;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.problem.Subject;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.status.Lag;
import dev.twinkafka.internal.sync.group.GroupSurvey;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class ReadinessTests {

    private static final Duration TRUSTED = Duration.ofSeconds(20);
    private static final String MOVING = "Its offsets on the source have just changed";

    @Test
    void nothingUnknownOrStaleIsEverReadyAndAllElseIs() {
        int green = 0;
        for (int seed = 0; seed < 10_000; seed++) {
            Draw draw = new Draw(new SplittableRandom(seed));
            Readiness readiness = Readiness.of(draw.estate(), TRUSTED);

            assertThat(readiness.verdict())
                    .as("seed %d", seed)
                    .isEqualTo(draw.unknown ? Verdict.INCOMPLETE : draw.unsafe ? Verdict.DATA_PROBLEM : Verdict.OK);
            assertThat(readiness.groups().stream().filter(GroupReadiness::ready).map(GroupReadiness::group))
                    .as("seed %d", seed)
                    .containsExactlyInAnyOrderElementsOf(draw.provenGroups);
            green += readiness.verdict() == Verdict.OK ? 1 : 0;
        }
        assertThat(green).isBetween(1_000, 9_000);
    }

    /** An estate with random flaws, and what was done to it. */
    private static final class Draw {

        private final SplittableRandom random;
        private final List<String> provenGroups = new ArrayList<>();
        private boolean unknown;
        private boolean unsafe;

        Draw(SplittableRandom random) {
            this.random = random;
        }

        private boolean loses() {
            boolean lost = random.nextInt(20) == 0;
            unknown |= lost;
            return lost;
        }

        private boolean spoils() {
            boolean spoilt = random.nextInt(20) == 0;
            unsafe |= spoilt;
            return spoilt;
        }

        Aged<Snapshot> estate() {
            boolean unasked = loses();
            boolean stale = loses();
            boolean failed = loses();
            List<ClusterState> clusters = List.of(cluster("primary", !loses()), cluster("secondary", !loses()));
            boolean trusted = !unknown;
            Snapshot snapshot = new Snapshot(clusters, List.of(route(OUT, trusted), route(BACK, trusted)), null);
            long age = random.nextLong(TRUSTED.toMillis()) + 1 + (stale ? TRUSTED.toMillis() : 0);
            return new Aged<>(unasked ? null : snapshot, age, failed ? "It failed." : null);
        }

        private Snapshot.RouteFacts route(Route route, boolean trusted) {
            FleetRoute fleet =
                    loses() ? null : fleet(route, spoils() ? 9 : spoils() ? 11 : spoils() ? Lag.UNKNOWN : 10, 10);
            String group = route.id() + "-reader";
            String reason = spoils() ? MOVING : null;
            List<Problem> problems = new ArrayList<>();
            problems.addAll(
                    loses() ? List.of(Problem.unknown(Subject.REPORTER, "Some groups are hidden.")) : List.of());
            problems.addAll(spoils() ? List.of(Problem.unsafe(Subject.REPORTER, "Copies are lost.", "")) : List.of());
            problems.add(Problem.note(Subject.REPORTER, "It stops nothing."));
            TargetFacts target = loses()
                    ? null
                    : new TargetFacts(
                            problems,
                            List.of(reader(group, random.nextBoolean() && route == OUT, false, reason)),
                            null);
            if (trusted && fleet != null && target != null && reason == null) {
                provenGroups.add(group);
            }
            return new Snapshot.RouteFacts(route, fleet, target, loses() ? "It timed out." : null);
        }
    }

    @Test
    void clusterThatIsDownIsTheOneErrorOfAllItsRoutes() {
        Aged<Snapshot> answer = fresh(
                List.of(cluster("primary", true), cluster("secondary", false)),
                new Snapshot.RouteFacts(OUT, fleet(OUT, 10, 10), null, "It timed out."),
                new Snapshot.RouteFacts(BACK, null, null, null));

        assertThat(MoveStatus.of(answer, TRUSTED).errors())
                .containsExactly("The secondary cluster (secondary:1) does not answer: no answer");
    }

    @Test
    void runningGroupThatWouldSwitchOverIsListedOnceWithTheDryRunsAnswer() {
        assertThat(withDryRun(List.of()).groups())
                .extracting(GroupReadiness::group, GroupReadiness::state)
                .containsExactly(
                        tuple("other", GroupReadiness.State.RUNNING), tuple("shop", GroupReadiness.State.READY));

        Problem ofRoute = Problem.ofRoute("out", Problem.Kind.UNSAFE, "it is not running.", "Start it.");
        assertThat(withDryRun(List.of(ofRoute)).groups())
                .extracting(GroupReadiness::reason)
                .contains("Route out: it is not running. Start it");
        assertThat(withDryRun(List.of(ofRoute, Problem.ofGroup("shop", "is not synced.", "")))
                        .groups())
                .extracting(GroupReadiness::reason)
                .contains("The group 'shop' is not synced");
    }

    @Test
    void dryRunThatGotNoAnswerLeavesTheStatusIncomplete() {
        Readiness readiness = withDryRun(List.of(Problem.unknown(Subject.REPORTER, "It timed out.")));

        assertThat(readiness.verdict()).isEqualTo(Verdict.INCOMPLETE);
        assertThat(readiness.groups()).isNotEmpty().noneMatch(GroupReadiness::ready);
    }

    private static Readiness withDryRun(List<Problem> obstacles) {
        Snapshot snapshot = new Snapshot(
                BOTH_UP,
                List.of(
                        caughtUp(OUT, reader("shop", true, false, MOVING), reader("other", true, false, MOVING)),
                        caughtUp(BACK, reader("shop", false, true, null))),
                new DryRun(List.of(new DryRun.Check(
                        "shop", ClusterName.PRIMARY, ClusterName.SECONDARY, Set.of("shop"), obstacles))));
        return Readiness.of(new Aged<>(snapshot, 0, null), TRUSTED);
    }

    @Test
    void groupWithMembersOnBothClustersIsNotReady() {
        Readiness readiness = Readiness.of(fresh(BOTH_UP, caughtUp(OUT, reader("shop", true, true, null))), TRUSTED);

        assertThat(readiness.verdict()).isEqualTo(Verdict.DATA_PROBLEM);
        assertThat(readiness.groups().get(0).reason()).contains("processed twice");
    }

    @Test
    void groupThatRunsIsNoFaultAndOnlyOneThatHasYetToMoveHoldsUpTheVerdict() {
        Readiness waiting = Readiness.of(fresh(BOTH_UP, caughtUp(OUT, reader("shop", true, false, MOVING))), TRUSTED);
        Readiness moved = Readiness.of(
                fresh(
                        BOTH_UP,
                        caughtUp(OUT, reader("shop", false, true, null)),
                        caughtUp(BACK, reader("shop", true, false, MOVING))),
                TRUSTED);

        assertThat(waiting.groups()).extracting(GroupReadiness::state).containsExactly(GroupReadiness.State.RUNNING);
        assertThat(waiting.verdict()).isEqualTo(Verdict.DATA_PROBLEM);
        assertThat(moved.groups())
                .extracting(GroupReadiness::state)
                .containsExactly(GroupReadiness.State.RUNNING, GroupReadiness.State.ON_TARGET);
        assertThat(moved.verdict()).isEqualTo(Verdict.OK);
    }

    @Test
    void groupNeedsNoPositionInATopicThatIsEmpty() {
        Function<Set<String>, GroupReadiness.State> stateWithEmpty = empty -> GroupReadiness.of(
                        OUT,
                        new TargetFacts.Reader(
                                new GroupSurvey.Group("dlt", Set.of("in"), Map.of(), true, false),
                                List.of("in"),
                                empty,
                                false,
                                false,
                                List.of()),
                        null)
                .state();

        assertThat(stateWithEmpty.apply(Set.of("in"))).isEqualTo(GroupReadiness.State.READY);
        assertThat(stateWithEmpty.apply(Set.of())).isEqualTo(GroupReadiness.State.RUNNING);
    }

    @Test
    void onlyACompactedTopicMayNotBeWrittenOnBothClusters() {
        WriterWatch.Writes written = new WriterWatch.Writes(Set.of("in"), Map.of());

        assertThat(withWrites(written, Set.of("in")).problems())
                .singleElement()
                .asString()
                .contains("compacted topic in");
        assertThat(withWrites(written, Set.of("in")).verdict()).isEqualTo(Verdict.DATA_PROBLEM);
        assertThat(withWrites(written, Set.of()).verdict()).isEqualTo(Verdict.OK);
        assertThat(withWrites(new WriterWatch.Writes(Set.of(), Map.of()), Set.of("in"))
                        .verdict())
                .isEqualTo(Verdict.OK);
        assertThat(withWrites(new WriterWatch.Writes(Set.of(), Map.of("in", "No right")), Set.of("in"))
                        .verdict())
                .isEqualTo(Verdict.INCOMPLETE);
    }

    /** Clients write the topic on the primary. */
    private static MoveStatus withWrites(WriterWatch.Writes onSecondary, Set<String> compacted) {
        List<Usage.Site> sites = List.of(
                new Usage.Site(
                        ClusterName.PRIMARY,
                        "primary",
                        List.of(),
                        Set.of("in"),
                        Set.of(),
                        new WriterWatch.Writes(Set.of("in"), Map.of())),
                new Usage.Site(ClusterName.SECONDARY, "secondary", List.of(), Set.of("in"), Set.of(), onSecondary));
        return MoveStatus.of(
                fresh(BOTH_UP, caughtUp(OUT), caughtUp(BACK))
                        .map(snapshot -> snapshot.with(new Usage(List.of(), sites, compacted, List.of()))),
                TRUSTED);
    }
}
