package dev.twinkafka.benchmark;

import dev.twinkafka.faults.lab.Time;
import dev.twinkafka.faults.moves.Estate;
import dev.twinkafka.faults.moves.Sites;
import dev.twinkafka.faults.moves.Tally;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.function.ToLongFunction;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.kafka.core.KafkaTemplate;

/** What a planned move costs the applications, and what the feature costs a template while nothing moves. */
final class SwitchoverBenchmark {

    private static final int RATE = 2_000;
    private static final Duration STRETCH = Duration.ofMillis(100);

    private SwitchoverBenchmark() {}

    static String run(Path logs, int rounds, double scale) throws IOException {
        try (Sites sites = new Sites(logs)) {
            return "| Switchover | Target | Measured |\n|---|---|---|\n" + moves(sites, 2 * rounds)
                    + template(sites, 100 * rounds) + new PlaceBenchmark(sites).run(rounds, scale);
        }
    }

    private static String moves(Sites sites, int moves) {
        try (Estate estate = new Estate(sites, "shop", RATE / 2)) {
            estate.addNeighbour();
            List<Long> held = new ArrayList<>();
            for (int move = 0; move < moves; move++) {
                estate.awaitFlowing();
                estate.longestSend();
                estate.move();
                held.add(estate.longestSend().toMillis());
            }
            Collection<Tally> tallies = estate.finish().values();
            return String.format(
                    Locale.ROOT,
                    "| %d planned moves, 4 instances, 2,000 records/s, and as many from another name | 0 lost, repeated, reordered or failed | %d, %d, %d and %d of %,d |%n| The longest send in each, ms | Under 1,000 | %s |%n",
                    moves,
                    sum(tallies, Tally::lost),
                    sum(tallies, Tally::repeated),
                    sum(tallies, Tally::reordered),
                    estate.failedSends(),
                    tallies.iterator().next().records(),
                    held);
        }
    }

    private static long sum(Collection<Tally> tallies, ToLongFunction<Tally> count) {
        return tallies.stream().mapToLong(count).sum();
    }

    private static String template(Sites sites, int pairs) {
        sites.cluster("primary").createTopic("template", 1);
        try (ConfigurableApplicationContext off = application(sites, "");
                ConfigurableApplicationContext on = application(sites, "idle")) {
            return "| The template's throughput with switchover on, to off | At least 0.97 | "
                    + Pairs.ratio(() -> rate(on), () -> rate(off), pairs) + " |\n";
        }
    }

    @EnableAutoConfiguration
    static final class Plain {}

    private static ConfigurableApplicationContext application(Sites sites, String name) {
        return new SpringApplicationBuilder(Plain.class)
                .run(
                        "--spring.kafka.bootstrap-servers="
                                + sites.cluster("primary").direct(),
                        "--secondary.kafka.bootstrap-servers="
                                + sites.cluster("secondary").direct(),
                        "--spring.application.name=template-" + name,
                        "--spring.kafka.producer.batch-size=256KB",
                        "--spring.kafka.producer.compression-type=lz4",
                        "--spring.main.banner-mode=off",
                        "--twin-kafka.switchover.name=" + name);
    }

    @SuppressWarnings("unchecked")
    private static double rate(ApplicationContext application) {
        KafkaTemplate<String, String> template = application.getBean("kafkaTemplate", KafkaTemplate.class);
        String value = "x".repeat(100);
        long began = System.nanoTime();
        long sent = 0;
        for (; sent % 100 != 0 || System.nanoTime() - began < STRETCH.toNanos(); sent++) {
            template.send("template", value);
        }
        template.flush();
        return sent / Time.secondsSince(began);
    }
}
