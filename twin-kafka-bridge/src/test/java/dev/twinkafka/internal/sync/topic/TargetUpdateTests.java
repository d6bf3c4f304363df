package dev.twinkafka.internal.sync.topic;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.anyCollection;
import static org.mockito.Mockito.when;

import dev.twinkafka.internal.Fakes;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.Answers;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.cluster.admin.TopicSettings;
import dev.twinkafka.internal.topic.SourceView;
import dev.twinkafka.internal.topic.TargetLink;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.TimeoutException;
import org.junit.jupiter.api.Test;

class TargetUpdateTests {

    private final Fakes fakes = new Fakes();

    @Test
    void sourceThatDoesNotAnswerIsNotTakenForAnOutageOfTheTarget() {
        AdminCalls target = fakes.clusters.target().writingAdmin();
        when(target.describe(anyCollection()))
                .thenReturn(new AdminCalls.Described(
                        Map.of("out", new TopicInfo("out", new Uuid(2, 3), 4)), Set.of(), Set.of()));
        when(target.settings(any()))
                .thenReturn(new Answers<>(Map.of("out", new TopicSettings(Map.of(), Map.of())), Map.of()));
        when(fakes.sourceAdmin.settings(any())).thenThrow(new TimeoutException("No answer"));
        SourceView view = new SourceView(Map.of("in", Fakes.TOPIC), Set.of(), Set.of(), Set.of());
        TargetLink link = fakes.targets.link("in", "out", fakes.route.fixedDestination(), false);

        new TargetUpdate(fakes.clusters, view, fakes.targets.pairings(), fakes.route, fakes.notices)
                .shape(List.of(link), true);

        assertThat(link.shape()).isNotNull();
        assertThat(fakes.targets.problems()).isEmpty();
    }
}
