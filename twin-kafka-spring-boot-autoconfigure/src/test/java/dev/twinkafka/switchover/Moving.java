package dev.twinkafka.switchover;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.twinkafka.bridge.Rig;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.listener.MessageListenerContainer;

/** Starts and moves the applications of a test. */
final class Moving {

    /** Classes with one of these locks take turns. All at once would starve each other's moves on two cores. */
    static final String HEAVY = "heavy moves";

    static final String ALSO_HEAVY = "more heavy moves";

    /** A route each way for all of a rig's topics and groups. */
    static final String[] ROUTES = {
        ".topic-pattern=~.*",
        ".sync-groups=~.*",
        "twin-kafka.routes.back.from=secondary",
        "twin-kafka.routes.back.topic-pattern=~.*",
        "twin-kafka.routes.back.sync-groups=~.*"
    };

    private static final String[] MEMBER = {
        "twin-kafka.switchover.name=~shop",
        "spring.kafka.consumer.auto-offset-reset=earliest",
        "spring.kafka.consumer.isolation-level=read_committed",
        "spring.kafka.consumer.fetch-max-wait=50ms"
    };

    /** Reads the topic {@code orders} in the group {@code billing}. */
    static class Billing {

        final List<String> billed = Collections.synchronizedList(new ArrayList<>());

        /** It takes its time over each record from this one on, until that is raised. */
        volatile int slowFrom = Integer.MAX_VALUE;

        @KafkaListener(
                id = "billing",
                topics = "${rig}orders",
                groupId = "${rig}billing",
                autoStartup = "${billing:true}")
        void bill(String order) {
            billed.add(order);
            LockSupport.parkNanos(billed.size() >= slowFrom ? TimeUnit.MILLISECONDS.toNanos(200) : 0);
        }

        List<String> billed() {
            return List.copyOf(billed);
        }
    }

    private Moving() {}

    static Rig.App member(Rig rig, List<Class<?>> beans, String... more) {
        return member(rig, new SpringApplicationBuilder(), beans, more);
    }

    static Rig.App member(Rig rig, SpringApplicationBuilder builder, List<Class<?>> beans, String... more) {
        return rig.start(
                builder,
                Stream.concat(beans.stream(), Stream.<Class<?>>of(Rig.Full.class))
                        .toList(),
                and(MEMBER, more));
    }

    static String[] and(String[] settings, String... more) {
        return Stream.concat(Stream.of(settings), Stream.of(more)).toArray(String[]::new);
    }

    static Switchover switchover(Rig.App app) {
        return app.context().getBean(Switchover.class);
    }

    static MessageListenerContainer container(Rig.App app, String id) {
        return app.context().getBean(KafkaListenerEndpointRegistry.class).getListenerContainer(id);
    }

    static String health(Rig.App app) {
        return app.context()
                .getBean("switchoverHealthIndicator", HealthIndicator.class)
                .health()
                .getStatus()
                .getCode();
    }

    /** A dry run passes once the routes have begun and the groups have joined. */
    static void awaitPossible(Rig.App app, String to) {
        await().untilAsserted(() ->
                assertThat(Rig.get(switchover(app).dryRun(to)).reasons()).isEmpty());
    }

    static void move(Rig.App app, String to) {
        awaitPossible(app, to);
        assertThat(Rig.get(switchover(app).moveTo(to)))
                .extracting(Switchover.Result::reasons, Switchover.Result::outcome)
                .containsExactly(List.of(), Switchover.Outcome.MOVED);
    }

    static void awaitRefusal(Rig.App app, String to, String... words) {
        await().untilAsserted(() -> {
            Switchover.Result result = Rig.get(switchover(app).dryRun(to));
            assertThat(result.outcome()).isEqualTo(Switchover.Outcome.REFUSED);
            assertThat(String.join(" ", result.reasons())).contains(words);
        });
    }
}
