package dev.twinkafka.internal.problem;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinkafka.internal.cluster.settings.ClusterName;
import java.util.List;
import org.junit.jupiter.api.Test;

class ProblemTests {

    private static final Subject EAST = new Subject.OfCluster(ClusterName.PRIMARY, "east", "e:1");
    private static final Subject WEST = new Subject.OfCluster(ClusterName.SECONDARY, "west", "w:1");

    private static Problem outage(Subject subject, String cause) {
        return new Problem(Problem.Kind.OUTAGE, subject, cause, "");
    }

    @Test
    void equalProblemsMergeAndOthersStayApart() {
        assertThat(Problem.merge(List.of(Problem.blocked("a"), Problem.blocked("b"), Problem.blocked("a"))))
                .containsExactly(Problem.blocked("a"), Problem.blocked("b"));
    }

    @Test
    void outagesOfOneClusterBecomeOneThatKeepsTheirCauses() {
        assertThat(Problem.merge(List.of(outage(EAST, "a"), outage(WEST, "b"), outage(EAST, "c"), outage(EAST, "a"))))
                .extracting(Problem::message)
                .containsExactly("Waiting for the east cluster (e:1): a; c", "Waiting for the west cluster (w:1): b");
    }

    @Test
    void clusterThatIsDownExplainsItsOutagesAndNotThoseOfItsRegistry() {
        Problem down = new Problem(Problem.Kind.DOWN, EAST, "no answer", "");
        Problem registry = Problem.registryOutage(ClusterName.PRIMARY, "503");

        assertThat(Problem.merge(List.of(outage(EAST, "a"), down, registry)))
                .extracting(Problem::message)
                .containsExactly(
                        "The east cluster (e:1) does not answer: no answer", "Waiting for a schema registry: 503");
    }
}
