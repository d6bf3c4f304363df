package dev.twinkafka.internal.worker;

import static dev.twinkafka.internal.Fakes.partition;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.anyCollection;
import static org.mockito.ArgumentMatchers.anyString;
import static org.mockito.Mockito.CALLS_REAL_METHODS;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.doThrow;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import dev.twinkafka.internal.Fakes;
import dev.twinkafka.internal.checkpoint.CopyState;
import dev.twinkafka.internal.checkpoint.OffsetNote;
import dev.twinkafka.internal.checkpoint.TargetCluster;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.Answers;
import dev.twinkafka.internal.cluster.admin.LogPosition;
import dev.twinkafka.internal.path.PartitionPath;
import dev.twinkafka.internal.path.buffer.Lane;
import dev.twinkafka.internal.route.OnGap;
import dev.twinkafka.internal.route.Start;
import dev.twinkafka.internal.topic.SourceView;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Positioning and committing, on a source whose partitions hold offsets 5 to 99 in leader epoch 3. */
class PollLoopTests {

    private final Fakes fakes = new Fakes();
    private final Map<TopicPartition, OffsetAndMetadata> group = new HashMap<>();
    private final Set<TopicPartition> leaderless = new HashSet<>();
    private final Subscription subscription = mock(Subscription.class, CALLS_REAL_METHODS);
    private final PartitionPath path = mock(PartitionPath.class);
    private final Committer committer = new Committer(
            fakes.route,
            fakes.clusters,
            subscription,
            fakes.consumer,
            fakes.targets.pairings(),
            fakes.metrics,
            fakes.errors,
            fakes.clock);
    private final PollLoop loop = new PollLoop(
            subscription,
            fakes.consumer,
            fakes.lanes,
            new Positioner(
                    fakes.clusters,
                    subscription,
                    path,
                    committer,
                    new TargetRecovery(
                            fakes.route,
                            OnGap.RECOVER,
                            fakes.clusters,
                            fakes.targets,
                            fakes.losses,
                            fakes.errors,
                            () -> false),
                    new HashMap<>(),
                    fakes.targets.pairings(),
                    fakes.losses,
                    fakes.errors,
                    fakes.clock),
            path,
            committer,
            Duration.ZERO,
            fakes.clock);

    @BeforeEach
    void describeTheSource() {
        when(subscription.source()).thenReturn(fakes.route.source());
        when(subscription.view()).thenReturn(new SourceView(Map.of("in", Fakes.TOPIC), Set.of(), Set.of(), Set.of()));
        when(fakes.sourceAdmin.describe(anyCollection()))
                .thenReturn(new AdminCalls.Described(Map.of("in", Fakes.TOPIC), Set.of(), leaderless));
        when(fakes.sourceGroups.committed(anyString())).thenAnswer(call -> new HashMap<>(group));
        when(fakes.sourceAdmin.beginnings(any())).thenAnswer(call -> each(call.getArgument(0), 5L));
        when(fakes.sourceAdmin.stableEnds(any())).thenAnswer(call -> each(call.getArgument(0), 100L));
        when(fakes.sourceAdmin.ends(any())).thenAnswer(call -> each(call.getArgument(0), new LogPosition(100, 3)));
        when(path.checkpointEpochAfter(any())).thenReturn(null);
        when(path.takeOver(any()))
                .thenAnswer(call -> call.<List<Lane>>getArgument(0).stream()
                        .collect(Collectors.toMap(Lane::partition, Lane::settledPosition)));
        doAnswer(call -> {
                    call.<Lane>getArgument(0).open(call.getArgument(1));
                    return null;
                })
                .when(path)
                .open(any(), any());
        loop.pollOnce();
    }

    @Test
    void laneBeginsAtItsGroupsOffsetOrElseAtTheBeginning() {
        group.put(partition(0), new OffsetAndMetadata(40));

        assertThat(assign(0, 1)).containsExactly(40L, 5L);
        assertThat(OffsetNote.parse(committed(0).metadata()).target()).isEqualTo(TargetCluster.of(fakes.clusters));
    }

    @Test
    void startOfANewGroupIsStoredForOtherMembersPartitionsToo() {
        startAtLatest();

        assertThat(assign(0)).containsExactly(100L);

        fakes.consumer.rebalance(List.of(partition(0), partition(3)));
        assertThat(committed(3).offset()).isEqualTo(100);
    }

    @Test
    void partitionThatCameAfterTheStartIsReadFromItsBeginning() {
        startAtLatest();
        group.put(partition(3), new OffsetAndMetadata(40));

        assertThat(assign(0)).containsExactly(5L);
    }

    @Test
    void offsetOfAnEarlierTopicOrBeyondTheLogIsReportedAndNotUsed() {
        group.put(partition(0), new OffsetAndMetadata(40, new OffsetNote(new Uuid(9, 9), null, Map.of()).format()));
        group.put(partition(1), new OffsetAndMetadata(101));

        assertThat(assign(0, 1)).containsExactly(5L, 5L);
        assertThat(fakes.notices.all())
                .satisfiesExactly(
                        notice -> assertThat(notice).contains("made again"),
                        notice -> assertThat(notice).contains("does not lead up to offset 101"));
    }

    @Test
    void offsetForAnotherTargetIsNeitherUsedNorCommittedOver() {
        group.put(
                partition(0),
                new OffsetAndMetadata(
                        40,
                        new OffsetNote(
                                        Fakes.TOPIC.id(),
                                        null,
                                        Map.of(),
                                        new TargetCluster(1, 0),
                                        null,
                                        null,
                                        Set.of(),
                                        -1,
                                        CopyState.UNKNOWN,
                                        null)
                                .format()));

        assertThat(assign(0)).containsExactly(-1L);
        assertThat(committed(0)).isNull();
    }

    @Test
    void partitionWithNoLeaderHoldsUpNoOtherAndIsTriedAgain() {
        leaderless.add(partition(0));
        assertThat(assign(0, 1)).containsExactly(-1L, 5L);

        leaderless.clear();
        fakes.clock.add(Duration.ofSeconds(1));
        assertThat(assign(0, 1)).containsExactly(5L, 5L);
    }

    @Test
    void onlyTheSettledOffsetIsCommittedAndOnlyWhenItIsDue() {
        assign(0);
        deliverOneOfTwo();

        loop.pollOnce();
        assertThat(committed(0).offset()).isEqualTo(5);

        fakes.clock.add(Duration.ofMillis(100));
        loop.pollOnce();
        assertThat(committed(0).offset()).isEqualTo(6);
    }

    @Test
    void workerThatLostItsPartitionsIsNotJoinedAndLaterRepeatsNothing() {
        assign(0);
        group.put(partition(0), committed(0));
        deliverOneOfTwo();

        loop.onPartitionsLost(List.of(partition(0)));

        assertThat(loop.joined()).isFalse();
        assertThat(assign(0)).containsExactly(6L);
        assertThat(loop.joined()).isTrue();
    }

    @Test
    void consumerIsClosedEvenIfThePathFailsToClose() {
        doThrow(new KafkaException("stuck")).when(path).close();

        assertThatThrownBy(loop::close).hasMessage("stuck");
        assertThat(fakes.consumer.closed()).isTrue();
    }

    private void startAtLatest() {
        when(subscription.source()).thenReturn(Fakes.route(Start.LATEST).source());
        when(subscription.awaitingStart()).thenReturn(Fakes.TOPIC.partitions(List.of()));
    }

    private void deliverOneOfTwo() {
        Lane lane = fakes.lanes.get(partition(0));
        fakes.read(lane, 1);
        fakes.read(lane, 1);
        lane.records().headSent(0);
        lane.records().settle(buffered -> true, buffered -> {});
    }

    /** Returns where each lane stands after one turn. */
    private List<Long> assign(int... numbers) {
        List<TopicPartition> partitions =
                Arrays.stream(numbers).mapToObj(Fakes::partition).toList();
        fakes.consumer.rebalance(partitions);
        loop.onPartitionsAssigned(partitions);
        loop.pollOnce();
        return partitions.stream()
                .map(partition -> fakes.lanes.get(partition).settled())
                .toList();
    }

    private OffsetAndMetadata committed(int number) {
        return fakes.consumer.committed(Set.of(partition(number))).get(partition(number));
    }

    private static <V> Answers<TopicPartition, V> each(Collection<TopicPartition> partitions, V answer) {
        return new Answers<>(
                partitions.stream().collect(Collectors.toMap(Function.identity(), partition -> answer)), Map.of());
    }
}
