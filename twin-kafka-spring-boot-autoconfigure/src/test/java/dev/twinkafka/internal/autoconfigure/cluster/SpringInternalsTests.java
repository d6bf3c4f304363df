package dev.twinkafka.internal.autoconfigure.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;

class SpringInternalsTests {

    @Test
    void missingFieldThatOnlyFeedsACheckIsLeftOut() {
        assertThat(SpringInternals.optional(new ConcurrentKafkaListenerContainerFactory<>(), "renamedInALaterVersion"))
                .isNull();
        assertThat(SpringInternals.optional(
                        new ConcurrentKafkaListenerContainerFactory<>(), "containerProperties.renamed"))
                .isNull();
    }
}
