package dev.twinkafka.faults;

import dev.twinkafka.faults.lab.Child;
import dev.twinkafka.faults.lab.Time;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Three clusters that each take writes to one topic and copy them to the other two, under faults. Every record must reach
 * every site in order, and none may come back to where it was written. Half the routes forward batches.
 */
final class Mesh implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Mesh.class);
    private static final String TOPIC = "mesh";
    private static final List<String> NAMES = List.of("primary", "secondary", "third");
    private static final List<String> PREFIXES = List.of("spring", "secondary", "twin-kafka.clusters.third");

    private final List<Site> sites = new ArrayList<>();
    private final List<Traffic> traffic = new ArrayList<>();
    private final List<Checker> checkers = new ArrayList<>();

    /** By the site that holds the records, and then the site that they were written at. */
    private final List<List<Ledger>> ledgers = new ArrayList<>();

    private final Map<String, Integer> struck = new TreeMap<>();
    private final Random random;
    private final Fleet fleet;

    Mesh(Path directory, Workload workload) throws IOException {
        Files.createDirectories(directory);
        this.random = new Random(workload.seed());
        NAMES.forEach(name -> sites.add(Site.of(name, directory, 1, Lab.SOURCE_SETTINGS)));
        sites.forEach(site -> site.brokers().launch());
        List<Samples> samples = IntStream.range(0, NAMES.size())
                .mapToObj(site -> new Samples(workload.seed() + site, System.currentTimeMillis(), site, false))
                .toList();
        for (Site site : sites) {
            site.brokers().awaitReady();
            site.rights().grantAll();
            site.brokers().createTopic(TOPIC, Samples.PARTITIONS);
            int own = sites.indexOf(site);
            List<Ledger> byOrigin = samples.stream()
                    .map(each -> new Ledger(each.site() == own ? Kind.EXACTLY_ONCE : Kind.AT_LEAST_ONCE, each))
                    .toList();
            ledgers.add(byOrigin);
            checkers.add(new Checker(
                    site.brokers(),
                    TOPIC,
                    record -> byOrigin.get(Samples.siteOf(record)).add(record)));
        }
        samples.forEach(each -> traffic.add(new Traffic(
                sites.get(each.site()).brokers().direct(), TOPIC, each, workload.recordsPerSecond() / NAMES.size())));
        this.fleet = new Fleet(directory, TOPIC, workload, settings(workload));
    }

    private List<String> settings(Workload workload) {
        List<String> settings = new ArrayList<>();
        for (int from = 0; from < NAMES.size(); from++) {
            settings.add("--" + PREFIXES.get(from) + ".kafka.bootstrap-servers="
                    + sites.get(from).brokers().proxied());
            settings.add("--" + PREFIXES.get(from) + ".kafka.consumer.properties.group.protocol="
                    + workload.groupProtocol());
            for (int step = 1; step < NAMES.size(); step++) {
                String to = NAMES.get((from + step) % NAMES.size());
                String route = "--twin-kafka.routes." + NAMES.get(from) + "-" + to + ".";
                Stream.of(
                                "from=" + NAMES.get(from),
                                "to=" + to,
                                "topics=" + TOPIC,
                                "max-hops=1",
                                "copy=" + (step == 1 ? "batches" : "records"))
                        .forEach(setting -> settings.add(route + setting));
            }
        }
        return settings;
    }

    /** Strikes one fault after another, until there have been enough faults and records. */
    void rage(int faults, long records) {
        fleet.launch(null);
        fleet.launch("first");
        fleet.awaitReady();
        for (int count = 1;
                !looped()
                        && (count <= faults
                                || traffic.stream().mapToLong(Traffic::total).sum() < records);
                count++) {
            Time.within(
                    Duration.ofSeconds(20),
                    () -> ledgers.stream().flatMap(List::stream).allMatch(Ledger::flowing));
            String fault = strike(sites.get(random.nextInt(sites.size())));
            LOG.info("Fault {}: {}", count, fault);
            struck.merge(fault, 1, Integer::sum);
            Time.pause(Fault.between(random, 0, 1_500));
        }
    }

    /** Returns the name of the fault. */
    private String strike(Site site) {
        int choice = random.nextInt(20);
        if (choice == 0) {
            Fleet.Instance victim = fleet.any(random);
            fleet.kill(victim);
            fleet.launch(victim.id());
            fleet.awaitReady();
            return Fault.KILL_BRIDGE.name();
        }
        if (choice == 1) {
            site.brokers().killAll();
            site.brokers().launch().awaitReady();
            return "RESTART_BROKER";
        }
        if (choice < 5) {
            Child victim = fleet.any(random).process();
            victim.freezeFor(Fault.between(random, 400, 3_000));
            return Fault.FREEZE_BRIDGE.name();
        }
        return site.disturb(random);
    }

    /** Ends the traffic, and lets the bridges finish unaided. Returns whether all promises were kept. */
    boolean finish() {
        traffic.forEach(Traffic::finish);
        long before;
        do {
            before = lost();
        } while (!Time.within(Trial.PATIENCE, () -> looped() || lost() == 0) && lost() < before);
        List<String> problems = fleet.finish();
        problems.forEach(LOG::warn);
        return checkers.stream().allMatch(checker -> checker.finish(Trial.PATIENCE))
                && problems.isEmpty()
                && IntStream.range(0, sites.size())
                        .allMatch(at -> IntStream.range(0, sites.size())
                                .allMatch(origin -> counts(at, origin)
                                        .allowedFor(at == origin ? Kind.EXACTLY_ONCE : Kind.AT_LEAST_ONCE)));
    }

    /** A loop would go on until the disk is full, so it ends the run. */
    private boolean looped() {
        return IntStream.range(0, sites.size())
                .anyMatch(site -> counts(site, site).repeated() > 0);
    }

    private long lost() {
        Time.pause(Duration.ofMillis(250));
        return IntStream.range(0, sites.size())
                .mapToLong(at -> IntStream.range(0, sites.size())
                        .mapToLong(origin -> counts(at, origin).lost())
                        .sum())
                .sum();
    }

    Counts counts(int at, int origin) {
        return ledgers.get(at).get(origin).counts(traffic.get(origin).written());
    }

    @Override
    public String toString() {
        StringBuilder text = new StringBuilder(
                struck
                        + "\n\n| Written at | Read at | Records | Lost | Repeated | Altered | Reordered | With no header |\n|---|---|---|---|---|---|---|---|\n");
        for (int origin = 0; origin < sites.size(); origin++) {
            for (int at = 0; at < sites.size(); at++) {
                Counts found = counts(at, origin);
                text.append(String.format(
                        Locale.ROOT,
                        "| %s | %s | %,d | %,d | %,d | %,d | %,d | %,d |%n",
                        NAMES.get(origin),
                        NAMES.get(at),
                        found.records(),
                        found.lost(),
                        found.repeated(),
                        found.altered(),
                        found.reordered(),
                        ledgers.get(at).get(origin).forwarded()));
            }
        }
        return text.toString();
    }

    @Override
    public void close() {
        fleet.close();
        traffic.forEach(Traffic::close);
        checkers.forEach(Checker::close);
        sites.forEach(Site::close);
    }
}
