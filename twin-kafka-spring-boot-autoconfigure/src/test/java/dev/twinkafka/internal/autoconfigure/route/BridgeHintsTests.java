package dev.twinkafka.internal.autoconfigure.route;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.aot.hint.predicate.RuntimeHintsPredicates.reflection;

import dev.twinkafka.listener.BridgeListener;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.mock.env.MockEnvironment;

class BridgeHintsTests {

    record Line(String item) {}

    record Order(List<Line> lines) {}

    record Invoice(int cents) {}

    record Audit(String who) {}

    record Task(String what) {}

    record Unrelated(String id) {}

    static class Application {

        @BridgeListener(topics = "orders")
        CompletableFuture<List<Invoice>> bill(Order order) {
            return CompletableFuture.completedFuture(List.of());
        }

        @Bean
        Predicate<Audit> keep() {
            return audit -> true;
        }

        @Bean
        Worker worker() {
            return new Worker();
        }

        @Bean
        Predicate<Unrelated> unrelated() {
            return value -> true;
        }
    }

    static class Worker {

        public String work(Task task) {
            return task.what();
        }
    }

    @Test
    void handlersAndTheirPayloadsAreReachable() {
        RuntimeHints hints = new RuntimeHints();
        try (AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext()) {
            context.setEnvironment(new MockEnvironment()
                    .withProperty("twin-kafka.routes.a.handler", "keep")
                    .withProperty("twin-kafka.routes.b.rules[0]", "default -> task://worker::work"));
            context.register(Application.class);
            context.refreshForAotProcessing(hints);

            new BridgeHints().register(context.getBeanFactory(), hints.reflection());
        }

        assertThat(List.of(
                        reflection().onMethodInvocation(Application.class, "bill"),
                        reflection().onMethodInvocation(Worker.class, "work"),
                        reflection().onMethodInvocation(Line.class, "item"),
                        reflection().onMethodInvocation(Invoice.class, "cents"),
                        reflection().onMethodInvocation(Audit.class, "who"),
                        reflection().onMethodInvocation(Task.class, "what")))
                .allMatch(hint -> hint.test(hints));
        assertThat(reflection().onType(Unrelated.class)).rejects(hints);
    }
}
