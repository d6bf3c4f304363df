package dev.twinkafka.migrations;

import dev.twinkafka.faults.lab.Brokers;
import dev.twinkafka.faults.lab.Time;
import dev.twinkafka.migrations.witness.Findings;
import dev.twinkafka.migrations.witness.Journal;
import dev.twinkafka.migrations.witness.Reader;
import dev.twinkafka.migrations.witness.Timeline;
import dev.twinkafka.migrations.witness.Topics;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.NestedExceptionUtils;

/** The steps of each {@link Incident}. They come one after another, while faults strike and the other services move. */
record Incidents(Estate estate, Storm storm, Moves moves, Random random) {

    private static final Logger LOG = LoggerFactory.getLogger(Incidents.class);

    /** Long enough for the witness to demand that health shows it. */
    private static final Duration OUTAGE = Duration.ofSeconds(26);

    private static final Duration ALARM = Duration.ofSeconds(38);

    private Service anyReader() {
        return Storm.any(
                estate.draw.services().stream()
                        .filter(service -> !service.readers().isEmpty())
                        .toList(),
                random);
    }

    private Site standbyOf(Service service) {
        return estate.site(Topics.other(moves.clusterOf(service)));
    }

    /** Kafka Streams waits for its cluster, since a force may leave its results wrong. */
    void failOver() {
        Service victim = anyReader();
        moves.holding(
                estate.draw.services(),
                () -> storm.withoutHeavyFaults(() -> storm.withTheBrokers(() -> {
                    Site dead = estate.site(moves.clusterOf(victim));
                    Timeline.Span fault = estate.timeline.begin(Timeline.Kind.FAULT, Timeline.BROKERS);
                    estate.findings.count("Faults: heavy, KILL_CLUSTER");
                    dead.brokers().killAll();
                    long until = System.nanoTime() + OUTAGE.toNanos();
                    estate.timeline.during(Timeline.Kind.DEAD, dead.name(), () -> {
                        moves.expectRefusal(List.of(victim), "a dead cluster", "REFUSED|INCOMPLETE");
                        moves.force(
                                moves.on(dead.name()).stream()
                                        .filter(Service::writesOrders)
                                        .toList(),
                                Topics.other(dead.name()));
                        Time.pauseUntil(until);
                    });
                    dead.revive();
                    fault.endAt(System.currentTimeMillis() + Fault.AFTERMATH.toMillis());
                })));
    }

    void handOver() {
        Site from = estate.outsiders.stopMailer();
        String to = Topics.other(from.name());
        String group = Outsiders.MAILER.group();
        Timeline.Span moving = estate.timeline.begin(Timeline.Kind.MOVING, Outsiders.MAILER.service());
        AtomicLong repeats = new AtomicLong();
        moves.insist("the handover to the " + to, () -> {
            Runners.Answer answer =
                    estate.runners.command("handover", group, "--to", to, "--accept-repeats", "--wait", "30s");
            LOG.info("handover: {}", answer);
            answer.find("\"repeats\"\\s*:\\s*(\\d+)")
                    .ifPresent(number -> repeats.accumulateAndGet(Long.parseLong(number), Math::max));
            return answer.exitCode() == 0;
        });
        moving.end();
        estate.timeline.announceRepeats(Outsiders.MAILER.service(), repeats.get());
        estate.findings.count("Handovers: " + (repeats.get() == 0 ? "exact" : "with repeats accepted"));
        estate.outsiders.startMailer(estate.site(to));
    }

    /** The same command must then go on. */
    void killCommand() {
        List<Service> wave = List.of(Storm.any(estate.draw.services(), random));
        moves.holding(wave, () -> {
            String to = standbyOf(wave.get(0)).name();
            String[] words = {"switchover", "--name", Moves.names(wave), "--to", to};
            Duration limit = Duration.ofMillis(random.nextInt(6_000, 16_000));
            Timeline.Span fault = estate.timeline.begin(Timeline.Kind.FAULT, Timeline.RUNNERS);
            boolean moved = moves.note(wave, to, false, () -> estate.runners.killedAfter(limit, words));
            fault.end();
            if (!moved) {
                moves.insist(
                        "a move after its command was killed",
                        () -> moves.note(wave, to, false, () -> estate.runners.command(words)));
            }
        });
    }

    /** As if the service had been away for longer than {@code offsets.retention.minutes}. It then comes back. */
    void expireOffsets() {
        Service service = anyReader();
        moves.holding(List.of(service), () -> {
            Site standby = standbyOf(service);
            // Once the prices have been made again, only its offsets say that a group has had the old ones.
            for (Reader reader : service.readers().stream()
                    .filter(each -> !each.topic().equals(Topics.PRICES))
                    .toList()) {
                Estate.require(
                        "the group " + reader.group() + " is deleted",
                        () -> Time.result(standby.brokers()
                                .admin()
                                .deleteConsumerGroups(List.of(reader.group()))
                                .all()
                                .toCompletionStage()
                                .handle((none, error) -> error == null
                                        || NestedExceptionUtils.getMostSpecificCause(error)
                                                instanceof GroupIdNotFoundException)
                                .toCompletableFuture()));
            }
            moves.move(List.of(service), standby.name(), false);
        });
    }

    /** An instance then starts, and has to learn its cluster from those that run on. */
    void deleteControlTopic() {
        List<Site> sites = random.nextInt(3) == 0 ? List.of(Storm.any(estate.sites, random)) : estate.sites;
        Service restarted = estate.service("billing");
        moves.holding(
                estate.draw.services(),
                () -> storm.withoutHeavyFaults(() -> {
                    moves.move(
                            List.of(restarted).stream()
                                    .filter(service -> moves.clusterOf(service).equals("primary"))
                                    .toList(),
                            "secondary",
                            false);
                    Host host = estate.hosts(restarted.name()::equals).get(0);
                    estate.timeline.strike(Timeline.BROKERS, Fault.AFTERMATH, () -> {
                        sites.forEach(site -> site.delete(site.topics().stream()
                                .filter(topic -> topic.startsWith("__twin-control"))
                                .toList()));
                        Estate.require("an instance is free", () -> host.ifFree(() -> estate.restart(host)));
                    });
                    long since = System.currentTimeMillis();
                    Estate.require(
                            "all instances know their cluster again",
                            () -> estate.hosts(service -> !service.equals(Timeline.RUNNERS)).stream()
                                    .allMatch(each -> estate.entriesOf(each, Journal.Kind.HEALTH, since)
                                            .anyMatch(health -> health.value().equals("UP"))));
                }));
    }

    /** The route must copy the topic again, and its reader must then find its place there. */
    void deleteCopy() {
        List<Service> reader = List.of(estate.service(Draw.STOCK_READER));
        moves.holding(reader, () -> {
            if (moves.clusterOf(reader.get(0)).equals("secondary")) {
                moves.move(reader, "primary", false);
            }
            estate.site("secondary").delete(List.of(Topics.STOCK));
            askStatus(List.of(Topics.STOCK));
            moves.move(reader, "secondary", true);
        });
    }

    /** The old topic has been copied and read to its end, and the new one uses its offsets again. */
    void recreateSource() {
        Site source = estate.site("primary");
        Service service = estate.service(Draw.STOCK_READER);
        String group = service.readers().stream()
                .filter(reader -> reader.topic().equals(Topics.PRICES))
                .findFirst()
                .orElseThrow()
                .group();
        estate.outsiders.stopWriter(Topics.PRICES);
        Estate.require("the prices are copied and read", () -> {
            List<Journal.Entry> entries = Journal.readAll(estate.journals);
            Set<String> read = entries.stream()
                    .filter(entry -> entry.subject().equals(group))
                    .map(Journal.Entry::value)
                    .collect(Collectors.toSet());
            return entries.stream()
                            .filter(entry -> entry.kind() == Journal.Kind.ACKNOWLEDGED
                                    && entry.subject().equals(Topics.PRICES))
                            .allMatch(sent -> read.contains(sent.value()))
                    && estate.lacking("secondary", List.of(Topics.PRICES), Long.MAX_VALUE)
                            .isEmpty()
                    && isPastThePrices(group);
        });
        moves.holding(List.of(service), () -> {
            source.delete(List.of(Topics.PRICES));
            source.create(Topics.PRICES);
            estate.outsiders.startWriter(Topics.PRICES, source);
            moves.move(List.of(service), standbyOf(service).name(), true);
        });
    }

    /** On the new cluster, where a transaction's marker may follow the last. */
    private boolean isPastThePrices(String group) {
        Brokers brokers = estate.site("secondary").brokers();
        Map<TopicPartition, OffsetAndMetadata> committed =
                Time.result(brokers.admin().listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata());
        return brokers.ends(Brokers.partitions(Topics.PRICES, Topics.PARTITIONS)).entrySet().stream()
                .allMatch(end -> committed
                                .getOrDefault(end.getKey(), new OffsetAndMetadata(0))
                                .offset()
                        >= end.getValue() - (estate.draw.exactRoutes() ? 1 : 0));
    }

    /** A consumer without the starter joins a service's group on its standby. */
    void joinOnStandby() {
        Service service = anyReader();
        moves.holding(
                List.of(service),
                () -> storm.withoutHeavyFaults(() -> {
                    Outsiders.Running stray = Outsiders.stray(
                            standbyOf(service), service.readers().get(0));
                    long since = System.currentTimeMillis();
                    estate.timeline.during(Timeline.Kind.SPLIT, service.name(), () -> {
                        moves.expectRefusal(List.of(service), "a stray member on the standby", "already has members");
                        if (Estate.within(
                                ALARM,
                                () -> estate.hosts(service.name()::equals).stream()
                                        .allMatch(host -> estate.entriesOf(host, Journal.Kind.HEALTH, since)
                                                .anyMatch(
                                                        health -> health.value().equals("DOWN"))))) {
                            estate.findings.count("Lights: alarms for a split group");
                        } else {
                            estate.findings.add(
                                    Findings.Wrong.FALSE_LIGHT,
                                    "health of a split group",
                                    service.name() + " did not go DOWN");
                        }
                    });
                    stray.stop();
                }));
    }

    void pauseRoute() {
        Service service = anyReader();
        moves.holding(
                estate.draw.services(),
                () -> storm.withoutHeavyFaults(() -> {
                    String from = moves.clusterOf(service);
                    order("pause", Runners.routeFrom(from));
                    long since = System.currentTimeMillis();
                    Estate.require(
                            "an order stays behind",
                            () -> estate.hosts(service.name()::equals).stream()
                                    .anyMatch(host -> estate.entriesOf(host, Journal.Kind.ACKNOWLEDGED, since)
                                            .findAny()
                                            .isPresent()));
                    moves.expectRefusal(List.of(service), "a paused route", "offsets behind");
                    askStatus(List.of(Topics.ORDERS));
                    order("resume", Runners.routeFrom(from));
                }));
    }

    private void order(String order, String route) {
        moves.insist("the order " + order, () -> {
            Runners.Answer answer = estate.runners.post("twinkafka/api/" + order, Map.of("route", route));
            LOG.info("{} {}: {}", order, route, answer);
            return answer.text().contains("\"verdict\":\"OK\"");
        });
    }

    /** Exit 0 says that both clusters have every record. */
    private void askStatus(List<String> topics) {
        long asked = System.currentTimeMillis();
        Runners.Answer answer = estate.runners.command("status");
        List<String> missing = Topics.CLUSTERS.stream()
                .flatMap(cluster -> estate.lacking(cluster, topics, asked).stream())
                .toList();
        if (!missing.isEmpty()) {
            estate.findings.count("Lights: status while records were missing");
            if (answer.exitCode() == 0) {
                estate.findings.add(Findings.Wrong.FALSE_LIGHT, "status", "Exit 0 without " + missing.get(0));
            }
        }
    }

    /** The outsiders still write there. */
    void retireTooEarly() {
        moves.insist("an answer of retire", () -> {
            Runners.Answer answer = estate.runners.command("retire", "primary", "--quiet", "10s");
            LOG.info("retire: {}", answer);
            if (answer.exitCode() == 0) {
                estate.findings.add(
                        Findings.Wrong.FALSE_LIGHT, "retire", "It retired a cluster that was being written: " + answer);
            }
            return answer.exitCode() == 0 || answer.exitCode() == 1;
        });
        estate.findings.count("Lights: retirements that had to be refused");
    }

    /** Each wave then has a dry run, and no fault excuses a failure or a repeat. */
    void lull() {
        storm.inALull(() -> {
            storm.withoutHeavyFaults(() -> Time.pause(Fault.AFTERMATH.multipliedBy(2)));
            return true;
        });
    }
}
