package dev.twinkafka.faults.moves;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.twinkafka.faults.lab.Brokers;
import dev.twinkafka.faults.lab.Child;
import dev.twinkafka.faults.lab.Time;
import dev.twinkafka.switchover.Switchover;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.assertj.core.api.SoftAssertions;
import org.assertj.core.api.junit.jupiter.SoftAssertionsExtension;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.ExtendWith;

/** The last release and this one side by side, under load. {@code tools/upgrade/run} builds both and runs it. */
@EnabledIfSystemProperty(named = "last-release", matches = ".+", disabledReason = "Run tools/upgrade/run")
@ExtendWith(SoftAssertionsExtension.class)
class RollingUpgradeTests {

    private static final Path LOGS = Path.of("target", "upgrade");
    private static final Path LAST = Path.of(System.getProperty("last-release", ""));
    private static final Path THIS = Path.of("..", "..");
    private static final String OLD =
            LAST.resolve("tools/faults/target/twin-kafka-faults.jar").toString();
    private static final String NEW = System.getProperty("java.class.path");

    /** A killed route's partitions are free once its session has ended. */
    private static final String[] SHORT_SESSIONS = {
        "--spring.kafka.consumer.properties.session.timeout.ms=10000",
        "--secondary.kafka.consumer.properties.session.timeout.ms=10000"
    };

    @AutoClose
    private final Sites sites = new Sites(LOGS);

    @AutoClose
    private final Estate estate = new Estate(sites, "shop", 50, OLD, List.of("front", "billing"));

    private int commands;

    RollingUpgradeTests() throws IOException {}

    @Test
    void nothingIsLostAndWhatTheOlderCannotDoIsRefused(SoftAssertions softly) {
        // The operator is of this release, and would call the older command's move off. So it starts after that.
        Estate.Instance oldRoutes = estate.launch("routes", SHORT_SESSIONS);
        Stream.of("front", "billing", "routes")
                .forEach(role -> estate.any(role).process().awaitOutput(ShopMain.READY));
        await().atMost(Estate.PATIENCE)
                .untilAsserted(() ->
                        assertThat(run(LAST, "switchover", "--to=secondary")).contains("Moved to the secondary"));
        estate.awaitFlowing();
        assertThat(estate.standby()).isEqualTo("primary");

        Estate.Instance oldFront = estate.any("front");
        Estate.Instance oldBilling = estate.any("billing");
        Estate.Instance newRoutes = start(NEW, "routes", "front", "billing");
        softly.assertThat(Time.result(estate.switchover().moveTo("primary"))
                        .reasons()
                        .toString())
                .contains("front (", "billing (", "runs an older release");
        softly.assertThat(run(LAST, "switchover", "--to=primary")).contains("is of an older release");
        softly.assertThat(run(THIS, "retire", "primary", "--quiet=0s")).contains("an instance of an older release");
        estate.awaitFlowing();
        assertThat(estate.standby()).isEqualTo("primary");

        // Each release takes the route's partitions over from the other, after a kill and after a clean stop.
        estate.kill(oldRoutes);
        awaitCopied();
        oldRoutes = start(OLD, "routes");
        estate.stop(newRoutes);
        awaitCopied();

        assertThat(Time.result(estate.switchover().force("primary")).outcome()).isEqualTo(Switchover.Outcome.MOVED);
        estate.awaitFlowing();
        assertThat(estate.standby()).isEqualTo("secondary");
        softly.assertThat(run(LAST, "switchover", "--to=secondary", "--force")).contains("Moved to the secondary");
        estate.awaitFlowing();
        assertThat(estate.standby()).isEqualTo("primary");

        estate.stop(oldFront);
        estate.stop(oldBilling);
        estate.move();
        start(NEW, "routes");
        estate.move();
        estate.stop(oldRoutes);

        Map<String, Tally> tallies = estate.finish();
        System.out.println(tallies);
        assertThat(tallies)
                .allSatisfy((topic, tally) -> assertThat(tally.lost() + tally.foreignIds())
                        .as("%s: %s", topic, tally)
                        .isZero());
        assertThat(tallies.values().stream().map(Tally::records).distinct()).hasSize(1);

        softly.assertThat(run(THIS, "retire", "primary", "--quiet=0s")).contains("is retired");
        softly.assertThat(run(LAST, "switchover", "--to=primary")).doesNotContain("Moved");
        // One that is rolled back knows of no retirement, and still finds the cluster that remains.
        sites.cluster("primary").killAll();
        estate.deploy(OLD);
        Journal rolledBack = estate.launch("front").journal();
        estate.require("it sends", () -> rolledBack.get(Journal.Slot.ACKNOWLEDGED) > 0);
    }

    /** Returns the first, once all of them work. */
    private Estate.Instance start(String release, String... roles) {
        estate.deploy(release);
        List<Estate.Instance> started = Stream.of(roles)
                .map(role -> estate.launch(role, role.equals("routes") ? SHORT_SESSIONS : new String[0]))
                .toList();
        started.forEach(instance -> instance.process().awaitOutput(ShopMain.READY));
        estate.awaitFlowing();
        return started.get(0);
    }

    private void awaitCopied() {
        List<TopicPartition> orders = Brokers.partitions("shop.orders", Estate.PARTITIONS);
        Map<TopicPartition, Long> ends = sites.cluster("secondary").ends(orders);
        estate.require(
                "the route goes on",
                () -> sites.cluster("primary").ends(orders).entrySet().stream()
                        .allMatch(copied -> copied.getValue() >= ends.getOrDefault(copied.getKey(), 0L)));
    }

    /** Returns what that release's runner prints. */
    private String run(Path release, String... command) {
        List<String> arguments = new ArrayList<>(List.of(command));
        estate.arguments("routes", "command").stream()
                .filter(setting -> !setting.startsWith("--shop="))
                .forEach(arguments::add);
        arguments.add("--twin-kafka.switchover.name=shop");
        Path log = LOGS.resolve("command" + commands++ + ".log");
        String jar = release.resolve("twin-kafka-runner/target/twin-kafka-runner.jar")
                .toString();
        try (Child runner = Child.start(log, Child.LIGHT, List.of("-jar", jar), arguments)) {
            estate.require("the command ends", () -> !runner.handle().isAlive());
            return Files.readString(log);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
