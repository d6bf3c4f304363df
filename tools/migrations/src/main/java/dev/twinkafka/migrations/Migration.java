package dev.twinkafka.migrations;

import dev.twinkafka.faults.lab.Time;
import dev.twinkafka.migrations.services.Bursts;
import dev.twinkafka.migrations.witness.Findings;
import dev.twinkafka.migrations.witness.Journal;
import dev.twinkafka.migrations.witness.Ledger;
import dev.twinkafka.migrations.witness.Timeline;
import dev.twinkafka.migrations.witness.Topics;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One whole migration: waves there and back through a storm and its incidents, the retirement, and the witness's verdict. */
final class Migration {

    private static final Logger LOG = LoggerFactory.getLogger(Migration.class);
    private static final int OPERATORS = 4;

    private final Plan plan;
    private final Estate estate;
    private final Storm storm;
    private final Moves moves;
    private final Random random;
    private final Incidents incidents;

    private Migration(Plan plan, Estate estate) {
        this.plan = plan;
        this.estate = estate;
        this.storm = new Storm(estate);
        this.moves = new Moves(estate, storm);
        this.random = new Random(plan.seed());
        this.incidents = new Incidents(estate, storm, moves, new Random(random.nextLong()));
    }

    /** The logs of every process stay in the folder. */
    static Findings run(Plan plan, Path folder) throws IOException {
        try (Estate estate = new Estate(plan, folder)) {
            LOG.info("Seed {}: {}", plan.seed(), estate.draw);
            new Migration(plan, estate).run();
            return estate.findings;
        }
    }

    private void run() {
        try {
            try (storm) {
                // A group rebalances as its second instance joins.
                estate.timeline.strike(
                        Timeline.BROKERS, Duration.ofSeconds(15), () -> estate.hosts.forEach(Host::awaitReady));
                storm.begin(random);
                moveInWaves();
                Findings soFar = soFar();
                if (!soFar.passed() || !estate.findings.passed()) {
                    // What is wrong already may well keep the old cluster from being retired.
                    estate.findings.addAll(soFar);
                    return;
                }
                leaveTheOldCluster();
            }
            switchOff();
        } catch (IllegalStateException e) {
            LOG.error("The migration cannot go on", e);
            estate.findings.add(Findings.Wrong.STUCK, "the migration", e.toString());
            estate.findings.addAll(ledger().judgeSoFar(Journal.readAll(estate.journals), estate.logs));
        }
    }

    private Findings soFar() {
        List<Journal.Entry> entries = Journal.readAll(estate.journals);
        Topics.CLUSTERS.forEach(cluster -> estate.readLogs(cluster, Topics.ALL));
        return ledger().judgeSoFar(entries, estate.logs);
    }

    private void moveInWaves() {
        List<Outsiders.Running> operators = IntStream.range(0, OPERATORS)
                .mapToObj(operator -> new Random(random.nextLong()))
                .map(own -> Outsiders.Running.of("operator", goesOn -> {
                    while (goesOn.getAsBoolean()) {
                        moves.wave(own);
                    }
                }))
                .toList();
        Runnable check = () -> {
            storm.check();
            operators.stream()
                    .map(Outsiders.Running::thread)
                    .filter(Future::isDone)
                    .forEach(Time::result);
        };
        try {
            List<Incident> order = new ArrayList<>(plan.incidents());
            Collections.shuffle(order, random);
            // Each incident has its share of the moves before it.
            for (int next = 0; next <= order.size(); next++) {
                double share = (next + 1.0) / (order.size() + 1);
                Estate.within(Duration.ofDays(1), () -> {
                    check.run();
                    return estate.findings.counted("Moves") >= share * plan.moves()
                            && (share < 1 || estate.findings.counted("Faults") >= plan.faults());
                });
                if (next < order.size()) {
                    happen(order.get(next));
                }
            }
        } finally {
            operators.forEach(operator -> operator.goesOn().set(false));
        }
        operators.forEach(Outsiders.Running::stop);
    }

    private void happen(Incident incident) {
        LOG.info(
                "{} begins, after {} faults and {} moves",
                incident,
                estate.findings.counted("Faults"),
                estate.findings.counted("Moves"));
        incident.happenTo(incidents);
        estate.findings.count("Incidents: " + incident);
        LOG.info("{} is over", incident);
    }

    private void leaveTheOldCluster() {
        LOG.info("Everything leaves the old cluster");
        for (String topic : Topics.INPUTS) {
            estate.outsiders.stopWriter(topic);
            estate.outsiders.startWriter(topic, estate.site("secondary"));
        }
        moves.move(moves.on("primary"), "secondary", false);
        if (estate.outsiders.mailerSite().name().equals("primary")) {
            incidents.handOver();
        }
        moves.insist("the retirement", () -> {
            Runners.Answer answer = estate.runners.command("retire", "primary", "--quiet", "3s");
            LOG.info("retire: {}", answer);
            return answer.exitCode() == 0;
        });
        estate.findings.count("Retirements");
    }

    /** What the old cluster has not handed over by now is lost. */
    private void switchOff() {
        estate.readLogs("primary", Topics.ALL);
        estate.site("primary").brokers().killAll();
        // An earlier answer may not have missed the cluster yet.
        long since = System.currentTimeMillis() + 12_000;
        Estate.require(
                "every instance is UP, and writes, without the old cluster",
                () -> estate.draw.services().stream()
                        .allMatch(service -> estate.hosts(service.name()::equals).stream()
                                .allMatch(host -> estate.entriesOf(host, Journal.Kind.HEALTH, since)
                                                .anyMatch(health ->
                                                        health.subject().equals("UP"))
                                        && (!service.writesOrders()
                                                || estate.entriesOf(host, Journal.Kind.ACKNOWLEDGED, since)
                                                        .findAny()
                                                        .isPresent()))));
        Topics.INPUTS.forEach(topic -> Bursts.rest(estate.journals, topic));
        estate.findings.addAll(onceCaughtUp());
    }

    /** A record is lost once no missing one has arrived for a minute. */
    private Findings onceCaughtUp() {
        long fewest = Long.MAX_VALUE;
        for (long gainedAt = System.nanoTime(); ; Time.pause(Duration.ofSeconds(2))) {
            List<Journal.Entry> entries = Journal.readAll(estate.journals);
            estate.readLogs("secondary", Topics.ALL);
            Findings verdict = ledger().judge(entries, estate.logs);
            long missing = verdict.counted(Findings.Wrong.LOST);
            gainedAt = missing < fewest ? System.nanoTime() : gainedAt;
            fewest = Math.min(fewest, missing);
            if (missing == 0 || Time.secondsSince(gainedAt) > 60) {
                return verdict;
            }
        }
    }

    private Ledger ledger() {
        return new Ledger(
                Stream.concat(estate.draw.readers().stream(), Stream.of(Outsiders.MAILER))
                        .toList(),
                estate.timeline,
                estate.draw.exactRoutes(),
                estate.draw.exactTotals());
    }
}
