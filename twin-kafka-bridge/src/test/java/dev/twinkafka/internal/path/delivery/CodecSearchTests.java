package dev.twinkafka.internal.path.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class CodecSearchTests {

    private static final TopicPartition PARTITION = new TopicPartition("t", 0);

    @Test
    void eachCodecIsTriedOnceAndTheConfiguredOneComesBack() {
        CodecSearch search = new CodecSearch(Codec.allowedBy(Map.of()));
        List<Codec> tried = new ArrayList<>();
        do {
            tried.add(search.wanted(0));
        } while (search.fellShort(PARTITION, 5, search.wanted(0), 0));
        assertThat(tried).containsExactly(Codec.CONFIGURED, Codec.GZIP, Codec.ZSTD, Codec.CONFIGURED);

        search.fellShort(PARTITION, 6, Codec.CONFIGURED, 0);
        assertThat(search.wanted(TimeUnit.SECONDS.toNanos(9))).isEqualTo(Codec.GZIP);
        assertThat(search.wanted(TimeUnit.SECONDS.toNanos(11))).isEqualTo(Codec.CONFIGURED);
    }
}
