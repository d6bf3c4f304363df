package dev.twinkafka.faults;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.twinkafka.bridge.Bridges;
import dev.twinkafka.bridge.RouteStatus;
import dev.twinkafka.faults.lab.Time;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What the bridges say of themselves, once a second in their logs, held against what the suite has written. */
final class Lights {
    private static final Pattern LINE = Pattern.compile("LIGHT (\\d+) (\\S+) (\\w+) ((?:\\d+:-?\\d+:-?\\d+ )*)end");

    private static final Pattern REWRITTEN = Pattern.compile("REWRITTEN (\\d+)");

    /** How old the look at the source's ends may be behind a lag of 0. */
    private static final long GRACE_MS = 20_000;

    private Lights() {}

    /** For a bridge process. It never returns. */
    static void show(Bridges bridges, MeterRegistry meters) {
        while (true) {
            long before = System.currentTimeMillis();
            for (RouteStatus status : bridges.statuses()) {
                System.out.println("LIGHT " + before + " " + status.id() + " " + status.state() + " "
                        + status.partitions().stream()
                                .map(each -> each.partition() + ":" + each.position() + ":" + each.lag() + " ")
                                .collect(Collectors.joining())
                        + "end");
            }
            System.out.println("REWRITTEN "
                    + meters.find("twin.kafka.bridge.rewritten").functionCounters().stream()
                            .mapToLong(counter -> (long) counter.count())
                            .sum());
            Time.pause(Duration.ofSeconds(1));
        }
    }

    private static List<MatchResult> in(Path log) {
        return LINE.matcher(read(log)).results().toList();
    }

    static String read(Path log) {
        try {
            return Files.readString(log, ISO_8859_1);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The records that crossed in rewritten batches. Only the bridges can tell, since the copies are like any others. */
    static long rewritten(List<Path> logs) {
        return logs.stream()
                .mapToLong(log -> REWRITTEN
                        .matcher(read(log))
                        .results()
                        .mapToLong(count -> Long.parseLong(count.group(1)))
                        .max()
                        .orElse(0))
                .sum();
    }

    /** By route, the state that an instance last showed. */
    static Map<String, String> latest(Path log) {
        Map<String, String> latest = new HashMap<>();
        in(log).forEach(light -> latest.put(light.group(2), light.group(3)));
        return latest;
    }

    /** How many times a partition was called caught up, and the times that it was not. */
    record Findings(long greens, List<String> falseGreens) {}

    static Findings judge(List<Path> logs, Traffic traffic) {
        long greens = 0;
        List<String> wrong = new ArrayList<>();
        for (Path log : logs) {
            for (MatchResult light : in(log)) {
                boolean counts = light.group(3).equals("RUNNING")
                        && !light.group(2).equals(Routes.BACK)
                        && !light.group(4).isEmpty();
                for (String partition : counts ? light.group(4).split(" ") : new String[0]) {
                    long[] fields = Stream.of(partition.split(":"))
                            .mapToLong(Long::parseLong)
                            .toArray();
                    greens += fields[2] == 0 ? 1 : 0;
                    long due = Long.parseLong(light.group(1)) - GRACE_MS;
                    if (fields[2] == 0
                            && traffic.marks((int) fields[0]).stream()
                                    .anyMatch(mark -> mark.acknowledgedAt() < due && mark.offset() >= fields[1])) {
                        wrong.add("A lag of 0 over missing records, in " + log.getFileName() + ": " + light.group()
                                + ".");
                    }
                }
            }
        }
        return new Findings(greens, wrong);
    }
}
