package dev.twinkafka.internal.sync;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.RETURNS_DEEP_STUBS;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import dev.twinkafka.internal.Fakes;
import dev.twinkafka.internal.cluster.ClusterPair;
import dev.twinkafka.internal.cluster.admin.Answers;
import dev.twinkafka.internal.cluster.admin.LogPosition;
import dev.twinkafka.internal.path.buffer.Lane;
import dev.twinkafka.internal.status.Lag;
import dev.twinkafka.internal.status.Notices;
import dev.twinkafka.internal.worker.Worker;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LagWatchTests {

    private final Fakes fakes = new Fakes();
    private final Lane lane = fakes.reading(0);
    private final ClusterPair clusters = mock(ClusterPair.class, RETURNS_DEEP_STUBS);

    @Test
    void lagIsUnknownAfterAFreezeUntilTheSourceHasAnsweredAgain() {
        LagWatch watch = watch();
        sourceEndsAt(0);
        watch.run();
        fakes.clock.add(Duration.ofSeconds(14));
        assertThat(watch.lag()).isZero();

        fakes.clock.add(Duration.ofSeconds(1));
        assertThat(List.of(watch.lag(), watch.lagOf(lane))).containsOnly(Lag.UNKNOWN);

        sourceEndsAt(40);
        watch.run();
        assertThat(watch.lag()).isEqualTo(40);
    }

    private LagWatch watch() {
        lane.validated(true);
        SourceWatch source = mock(SourceWatch.class);
        when(source.topicNames()).thenReturn(Set.of(Fakes.TOPIC.name()));
        Worker worker = mock(Worker.class);
        when(worker.joined()).thenReturn(true);
        when(worker.lanes()).thenAnswer(call -> Stream.of(lane));
        return new LagWatch(
                clusters,
                source,
                List.of(worker),
                fakes.targets,
                mock(Notices.class),
                Duration.ofSeconds(5),
                fakes.clock);
    }

    private void sourceEndsAt(long offset) {
        when(clusters.source().readingAdmin().ends(any()))
                .thenReturn(new Answers<>(Map.of(lane.partition(), new LogPosition(offset, 3)), Map.of()));
    }
}
