package dev.twinkafka.benchmark;

import dev.twinkafka.faults.lab.Child;
import dev.twinkafka.faults.lab.Time;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.core.io.ClassPathResource;
import org.springframework.util.FileSystemUtils;

/** Starts a contender in a JVM of its own. */
record Launcher(Options options, Path logs, List<String> registrySettings) {

    /** Reads the contender's jars, so that its start is not timed on a cold disk. */
    void prefetch(Contender contender) throws IOException {
        Optional<Path> jars = options.jarsOf(contender);
        if (jars.isPresent()) {
            try (Stream<Path> files = Files.walk(jars.get())) {
                for (Path file : files.filter(Files::isRegularFile).toList()) {
                    Files.copy(file, OutputStream.nullOutputStream());
                }
            }
        }
    }

    /** Unpacks the runner as docs/reference/runner.md says. Its first run writes the class archive for later ones. */
    void extractRunner() throws IOException {
        FileSystemUtils.deleteRecursively(extracted());
        try (Child extraction = Child.start(
                logs.resolve("extract.log"),
                List.of("-Djarmode=tools"),
                List.of("-jar", options.runnerJar.toString()),
                List.of("extract", "--destination", extracted().toString()))) {
            Time.result(extraction.handle().onExit());
        }
    }

    private Path extracted() {
        return logs.resolve("runner").toAbsolutePath();
    }

    Child start(Contender contender, Job job) throws IOException {
        Path log = logs.resolve(job.name() + ".log");
        List<String> jvm = new ArrayList<>(List.of("-Xmx" + options.heap));
        return switch (contender) {
            case BARE_LOOP -> Child.start(log, jvm, BareLoop.class, job.arguments());
            case WAITING_LISTENER -> Child.start(log, jvm, WaitingListener.class, job.arguments());
            case MM2_DEFAULT, MM2_TUNED, MM2_EXACTLY_ONCE -> {
                List<String> lines = new ArrayList<>(MirrorMakerSettings.lines(contender, job));
                if (contender != Contender.MM2_DEFAULT) {
                    options.mirrorMakerSettings.forEach(line -> lines.add(line.replace("{run}", job.name())));
                }
                Path file = Files.write(logs.resolve(job.name() + ".properties"), lines);
                yield Child.start(
                        log,
                        jvm,
                        List.of("-cp", options.mirrorMakerLib + "/*", "org.apache.kafka.connect.mirror.MirrorMaker"),
                        List.of(file.toString()));
            }
            case TWIN, TWIN_EXACTLY_ONCE, TWIN_BATCHES, TWIN_JAR, TWIN_BASELINE, TWIN_LISTENER, TWIN_TRANSLATE -> {
                options.runnerJvmOptions.forEach(option -> jvm.add(option.replace("{run}", job.name())));
                yield Child.start(log, jvm, runner(contender), runnerSettings(contender, job));
            }
        };
    }

    private List<String> runner(Contender contender) throws IOException {
        if (contender == Contender.TWIN_JAR || contender == Contender.TWIN_BASELINE) {
            return List.of("-jar", options.jarsOf(contender).orElseThrow().toString());
        }
        if (contender != Contender.TWIN_LISTENER) {
            Path archive = extracted().resolve("classes.jsa");
            return List.of(
                    (Files.exists(archive) ? "-XX:SharedArchiveFile=" : "-XX:ArchiveClassesAtExit=") + archive,
                    "-jar",
                    extracted().resolve(options.runnerJar.getFileName()).toString());
        }
        // The one class alone: this program's jar would bring its own copy of the engine.
        String name = EchoBridge.class.getName().replace('.', '/') + ".class";
        Path classes = logs.resolve("classes").toAbsolutePath();
        Files.createDirectories(classes.resolve(name).getParent());
        Files.write(classes.resolve(name), new ClassPathResource(name).getContentAsByteArray());
        return List.of(
                "-Dloader.path=" + classes,
                "-cp",
                options.runnerJar.toString(),
                "org.springframework.boot.loader.launch.PropertiesLauncher");
    }

    private List<String> runnerSettings(Contender contender, Job job) {
        List<String> settings = new ArrayList<>(List.of(
                "--server.port=0",
                "--server.address=127.0.0.1",
                "--spring.kafka.bootstrap-servers=" + job.sourceServers(),
                "--secondary.kafka.bootstrap-servers=" + job.targetServers()));
        for (int i = 0; i < job.topics().size(); i++) {
            String route = "--twin-kafka.routes.route" + i + ".";
            String topic = job.topics().get(i);
            settings.addAll(List.of(
                    route + "topics=" + topic,
                    route + "target-topic=" + job.copyOf(topic),
                    route + "group=" + job.copyOf(topic)));
        }
        if (contender == Contender.TWIN_EXACTLY_ONCE) {
            settings.add("--twin-kafka.routes.route0.delivery=exactly-once");
        } else if (contender == Contender.TWIN_BATCHES) {
            settings.add("--twin-kafka.routes.route0.copy=batches");
        } else if (contender == Contender.TWIN_LISTENER) {
            settings.add("--spring.main.sources=" + EchoBridge.class.getName());
        } else if (contender == Contender.TWIN_TRANSLATE) {
            settings.add("--twin-kafka.routes.route0.schema.translate=value");
            settings.addAll(registrySettings);
        }
        options.runnerSettings.forEach(setting -> settings.add("--" + setting));
        return settings;
    }
}
