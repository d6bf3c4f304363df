package dev.twinkafka.migrations;

import dev.twinkafka.faults.lab.Child;
import dev.twinkafka.faults.lab.Time;
import dev.twinkafka.migrations.services.ServiceMain;
import dev.twinkafka.migrations.services.Unfix;
import dev.twinkafka.migrations.witness.Findings;
import dev.twinkafka.migrations.witness.Journal;
import dev.twinkafka.migrations.witness.Logs;
import dev.twinkafka.migrations.witness.Timeline;
import dev.twinkafka.migrations.witness.Topics;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.springframework.util.Assert;
import org.springframework.util.FileSystemUtils;
import org.springframework.util.StringUtils;

/** Everything that runs: two clusters, the drawn services, two runners and the outsiders, with the witness's books on them. */
final class Estate implements AutoCloseable {

    static final Duration PATIENCE = Duration.ofMinutes(3);

    final Draw draw;
    final Path journals;
    final Timeline timeline = new Timeline();
    final Logs logs = new Logs();
    final Findings findings = new Findings();
    final List<Site> sites = new ArrayList<>();
    final List<Host> hosts = new ArrayList<>();
    final Runners runners;
    final Outsiders outsiders;

    private final Path folder;

    Estate(Plan plan, Path folder) throws IOException {
        this.folder = folder;
        this.draw = Draw.of(plan.seed(), plan.shapes().contains(Site.Shape.OLD), plan.forms());
        FileSystemUtils.deleteRecursively(folder);
        this.journals = Files.createDirectories(folder.resolve("journals")).toAbsolutePath();
        Topics.CLUSTERS.forEach(
                name -> sites.add(new Site(name, plan.shapes().get(sites.size()), folder, plan.repository())));
        List<String> shared =
                new ArrayList<>(List.of("--twin-kafka.switchover.timeout=15s", "--spring.main.banner-mode=off"));
        sites.forEach(site -> shared.add(
                "--" + site.key("bootstrap-servers") + "=" + site.brokers().proxied()));
        this.runners = new Runners(folder, plan.repository(), shared, draw.exactRoutes());
        sites.forEach(Site::revive);
        Topics.ALL.forEach(site("primary")::create);
        this.outsiders = new Outsiders(journals, site("primary"));
        for (int runner = 0; runner < 2; runner++) {
            add(Timeline.RUNNERS, Runners.READY, runners.program());
        }
        for (Service service : draw.services()) {
            for (int instance = 0; instance < service.instances(); instance++) {
                add(service.name(), ServiceMain.READY, programOf(service, instance, shared, plan.unfixed()));
            }
        }
    }

    private void add(String service, String readyText, Host.Program program) {
        hosts.add(new Host(service, hosts.size() + 1, sites, folder, readyText, program));
    }

    private Host.Program programOf(Service service, int instance, List<String> shared, List<Unfix> unfixed) {
        return (life, jvmOptions) -> {
            List<String> arguments = new ArrayList<>(shared);
            Stream.concat(
                            service.settings().stream(),
                            Stream.of(
                                    "kind=" + service.kind(),
                                    "life=" + life,
                                    "host=" + instance,
                                    "journals=" + journals,
                                    "unfix=" + StringUtils.collectionToCommaDelimitedString(unfixed),
                                    "twin-kafka.switchover.name=" + service.name(),
                                    "spring.application.name=" + service.name(),
                                    "spring.cloud.stream.function.autodetect=false",
                                    "management.endpoint.health.show-components=always",
                                    "spring.kafka.consumer.auto-offset-reset=earliest",
                                    "spring.kafka.consumer.isolation-level=read_committed"))
                    .forEach(setting -> arguments.add("--" + setting));
            return Child.start(folder.resolve(life + ".log"), jvmOptions, ServiceMain.class, arguments);
        };
    }

    /** As a deployment does. The caller has the host. */
    void restart(Host host) {
        timeline.during(Timeline.Kind.INTERRUPTED, host.life(), () -> {
            if (!host.stop()) {
                findings.add(Findings.Wrong.STUCK, "SIGTERM", host.life());
            }
        });
        host.startAgain();
    }

    Site site(String name) {
        return sites.get(Topics.CLUSTERS.indexOf(name));
    }

    Service service(String name) {
        return draw.services().stream()
                .filter(service -> service.name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    List<Host> hosts(Predicate<String> ofService) {
        return hosts.stream().filter(host -> ofService.test(host.service())).toList();
    }

    /** What a host's present life has written since some time. */
    Stream<Journal.Entry> entriesOf(Host host, Journal.Kind kind, long since) {
        return Journal.read(journals, host.life()).stream()
                .filter(entry -> entry.kind() == kind && entry.time() >= since);
    }

    void readLogs(String cluster, List<String> topics) {
        logs.read(cluster, site(cluster).brokers().direct(), topics);
    }

    /** The ids that were acknowledged before some time, and that a cluster lacks now. */
    List<String> lacking(String cluster, List<String> topics, long before) {
        readLogs(cluster, topics);
        List<Journal.Entry> entries = Journal.readAll(journals);
        return topics.stream()
                .flatMap(topic -> logs.lacking(cluster, topic, entries, before).stream())
                .toList();
    }

    /** Asks twice a second, since most conditions read files or clusters. */
    static boolean within(Duration limit, BooleanSupplier condition) {
        return Time.within(limit, () -> {
            boolean holds = condition.getAsBoolean();
            Time.pause(Duration.ofMillis(holds ? 0 : 500));
            return holds;
        });
    }

    static void require(String what, BooleanSupplier condition) {
        Assert.state(within(PATIENCE, condition), () -> "It never came to be that " + what);
    }

    @Override
    public void close() throws IOException {
        outsiders.close();
        hosts.forEach(Host::close);
        sites.forEach(Site::close);
        FileSystemUtils.deleteRecursively(folder.resolve("runner"));
        Files.write(folder.resolve("timeline.txt"), timeline.lines());
    }
}
