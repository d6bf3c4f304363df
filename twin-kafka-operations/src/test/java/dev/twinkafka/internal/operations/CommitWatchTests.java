package dev.twinkafka.internal.operations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinkafka.internal.cluster.admin.LogPosition;
import dev.twinkafka.internal.place.SyncMark;
import dev.twinkafka.internal.sync.group.GroupSurvey;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.junit.jupiter.api.Test;

class CommitWatchTests {

    private static final OffsetAndMetadata SYNCED = new SyncMark(1, List.of(2L), Map.of()).at(new LogPosition(7, null));

    @Test
    void onlyAClientsNewCommitCounts() {
        CommitWatch watch = new CommitWatch(List.of(
                group("idle", own(5, "")),
                group("synced", own(5, "")),
                group("moved", own(5, "")),
                group("again", SYNCED)));

        assertThat(watch.committed(
                        List.of(
                                group("idle", own(5, "")),
                                group("synced", SYNCED),
                                group("moved", own(6, "")),
                                group("again", own(7, "")),
                                group("new", own(0, ""))),
                        id -> true))
                .containsExactly("moved", "again", "new");
    }

    @Test
    void positionWithMetadataOfItsOwnIsGroupSyncsOnlyIfTheGroupIsSyncedToHere() {
        assertThat(new CommitWatch(List.of())
                        .committed(
                                List.of(group("here", own(5, "x")), group("elsewhere", own(5, "x"))),
                                "elsewhere"::equals))
                .containsExactly("here");
    }

    private static OffsetAndMetadata own(long offset, String metadata) {
        return new OffsetAndMetadata(offset, metadata);
    }

    private static GroupSurvey.Group group(String id, OffsetAndMetadata offset) {
        return new GroupSurvey.Group(id, Set.of("in"), Map.of(Facts.PARTITION, offset), false, false);
    }
}
