package dev.twinkafka.internal.path.buffer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinkafka.internal.checkpoint.LastCopy;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class TargetLossTests {

    @Test
    void copyThatLandsBeforeAnEarlierOneShowsALossAlsoAfterARestart() {
        TargetLoss loss = new TargetLoss();
        loss.written(0, "t", 7, 0, 99);
        loss.written(1, "t", 7, 1, 5);
        loss.written(2, "t", 8, 1, 0);
        loss.written(3, "t", 8, 1, 99);
        assertThat(loss.found()).as("other partitions and topics say nothing").isNull();

        loss.written(4, "t", 8, 1, 90);
        loss.publish();
        TargetLoss restarted = new TargetLoss();
        restarted.beginAt(loss.toStore(), 4);
        assertThat(restarted.found())
                .isEqualTo(new TargetLoss.Found(new LastCopy(new TopicPartition("t", 1), 8, 100, 10), 4));
    }

    @Test
    void answerAboutACopyFromBeforeTheLaneBeganAgainShowsNoLoss() {
        TargetLoss loss = new TargetLoss();
        loss.beginAt(new LastCopy(new TopicPartition("t", 0), 7, 100, 0), 100);
        TargetLoss.Question early = loss.question();
        loss.beginAt(new LastCopy(new TopicPartition("t", 0), 7, 90, 0), 90);

        early.targetEndsAt(90, 100);
        assertThat(loss.found()).isNull();

        loss.question().targetEndsAt(80, 90);
        assertThat(loss.found().copy().lost()).isEqualTo(10);
    }
}
