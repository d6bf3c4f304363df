package dev.twinkafka.internal.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.twinkafka.internal.control.ControlRecord;
import dev.twinkafka.internal.order.Acknowledgement;
import dev.twinkafka.internal.order.Order;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class OrdersTests {

    @Test
    void rateIsASizeForEachSecond() {
        assertThat(Stream.of("512", "500KB", "10 mb/s", "1.5MB", "1GB", "Off").map(Orders::bytesPerSecond))
                .containsExactly(512L, 512_000L, 10L << 20, 3L << 19, 1L << 30, 0L);
    }

    @Test
    void rateThatWouldStopOrNotLimitTheRouteIsRefused() {
        assertThat(List.of("", "0", "0.5", "-1MB", "10M", "MB", "fast", "1e3", "9999999TB"))
                .allSatisfy(rate -> assertThatThrownBy(() -> Orders.bytesPerSecond(rate))
                        .isInstanceOf(WrongRequestException.class));
    }

    @Test
    void rateComesBackAsItCouldBeTyped() {
        assertThat(Stream.of("512", "500KB", "1.5MB", "2048GB")
                        .map(Orders::bytesPerSecond)
                        .map(Order::rateInWords))
                .containsExactly("512B/s", "500KB/s", "1.5MB/s", "2TB/s");
    }

    @Test
    void acknowledgementOfTheLastReleaseOpensWithNoEarlierReplays() {
        ControlRecord old = ControlRecord.of(
                "ack", List.of("group", "out", "pod"), List.of("member", "order", "", "order", false, 1, 0, "", ""));
        assertThat(Acknowledgement.of(old).flatMap(found -> found.ofReplay("order")))
                .map(Acknowledgement::replayed)
                .contains(1L);
    }
}
