package dev.twinkafka.internal.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.twinkafka.internal.operations.move.ConsoleRequests;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.KafkaException;
import org.junit.jupiter.api.Test;

class ConsoleRequestsTests {

    private static final Reply FINE = new Reply(Reply.Tone.GOOD, "Fine.", List.of(), List.of());

    private final Map<String, Integer> epochs = new ConcurrentHashMap<>(Map.of("shop", 0, "mail", 0));
    private final ConsoleRequests requests = new ConsoleRequests(
            concerned -> Optional.of(epochs.keySet().stream()
                    .filter(concerned)
                    .<Object>map(epochs::get)
                    .toList()),
            RuntimeException::toString);

    private static ConsoleRequests.Request dryRun(String... names) {
        return new ConsoleRequests.Request(
                ConsoleRequests.Kind.SWITCHOVER, List.of(names), "secondary", true, false, "ann");
    }

    @Test
    void resultGoesForGoodOnceSomeoneElseHasMovedItsName() {
        requests.begin(dryRun("shop"), progress -> FINE).join();
        epochs.put("mail", 1);
        assertThat(requests.shown()).extracting(ConsoleRequests.Shown::reply).containsExactly(FINE);

        epochs.put("shop", 1);
        assertThat(requests.shown()).isEmpty();
        epochs.put("shop", 0);
        assertThat(requests.shown()).isEmpty();
    }

    @Test
    void oneRequestAboutANameRunsAtATimeAndItsFailureIsItsResult() {
        CompletableFuture<Reply> work = new CompletableFuture<>();
        CompletableFuture<Reply> first = requests.begin(dryRun("mail", "shop"), progress -> work.join());

        assertThatThrownBy(() -> requests.begin(dryRun("shop"), progress -> FINE))
                .hasMessageContaining("under way");
        work.completeExceptionally(new KafkaException("timed out"));
        assertThat(first.join().reasons()).singleElement().asString().contains("timed out");
        assertThat(requests.begin(dryRun("shop"), progress -> FINE).join()).isEqualTo(FINE);
    }
}
