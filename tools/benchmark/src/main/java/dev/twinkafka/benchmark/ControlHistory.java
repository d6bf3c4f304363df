package dev.twinkafka.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * What 100 instances write to the control topics as the days go by, in the layout of docs/internals/formats.md. All run
 * a route, and each is restarted daily under new ids; one in ten is killed. Each week has an order and a dry run, and
 * every fourth a move of 1,000 partitions, in all of which the groups have something to skip.
 */
final class ControlHistory {

    static final String NAME = "aged";

    private static final int INSTANCES = 100;
    private static final int GROUPS = 10;
    private static final int ORDERS_KEPT = 20;
    private static final long DAY = Duration.ofDays(1).toMillis();

    /** @param value null for a deletion */
    record Entry(long time, String key, @Nullable String value) {

        ProducerRecord<byte[], byte[]> in(String topic) {
            return new ProducerRecord<>(
                    topic, 0, time, key.getBytes(UTF_8), value == null ? null : value.getBytes(UTF_8));
        }
    }

    private final List<String> clusterIds;
    private final List<List<Entry>> facts = List.of(new ArrayList<>(), new ArrayList<>());
    private final List<Entry> lastWords = new ArrayList<>();
    private final String[] instances = new String[INSTANCES];
    private final List<String> orders = new ArrayList<>();
    private final List<Set<String>> ofMoves = List.of(new LinkedHashSet<>(), new LinkedHashSet<>());
    private String lastMove = "none";
    private int epoch;
    private long time;

    /** @param end when the last day ends */
    ControlHistory(List<String> clusterIds, int days, long end) {
        this.clusterIds = clusterIds;
        time = end - days * DAY;
        activate("");
        for (int day = 0; day < days; day++, time += DAY) {
            IntStream.range(0, INSTANCES).forEach(this::restart);
            if (day % 7 == 0) {
                order();
                dryRun();
            }
            if (day % 28 == 27) {
                move();
            }
        }
    }

    int epoch() {
        return epoch;
    }

    /** As they were written. */
    List<Entry> facts(int cluster) {
        return facts.get(cluster);
    }

    /** The last heartbeats of the instances that were killed, which no deletion follows. */
    List<Entry> lastWords() {
        return lastWords;
    }

    /** Those of the running instances in the two seconds from a time. */
    List<Entry> heartbeats(long from) {
        List<Entry> beats = new ArrayList<>();
        IntStream.range(0, INSTANCES)
                .forEach(number -> beat(number, from + 20L * number, (from / 2_000 + number) % 10 == 0, beats));
        return beats;
    }

    private void beat(int number, long at, boolean withUses, List<Entry> beats) {
        beats.add(new Entry(
                at,
                key("member", NAME, instances[number]),
                fields(at / 2_000, "shop", "instance", epoch, "", "NONE", "", 3)));
        if (withUses) {
            beats.add(new Entry(
                    at,
                    key("clients", NAME, instances[number]),
                    fields("orders", false, "")
                            + IntStream.range(0, GROUPS)
                                    .mapToObj(group -> " "
                                            + fields(
                                                    "group" + group,
                                                    "topic" + group,
                                                    "consumer-" + UUID.randomUUID(),
                                                    true,
                                                    true))
                                    .collect(Collectors.joining())));
        }
    }

    /** What is left once the cleaner has been through all that is older than some time. Deletions stay for a day more. */
    static List<Entry> cleaned(List<Entry> entries, long before) {
        Map<String, Entry> last = new LinkedHashMap<>();
        entries.stream().filter(entry -> entry.time() < before).forEach(entry -> {
            last.remove(entry.key());
            last.put(entry.key(), entry);
        });
        last.values().removeIf(entry -> entry.value() == null && entry.time() < before - 2 * DAY);
        return Stream.concat(last.values().stream(), entries.stream().filter(entry -> entry.time() >= before))
                .toList();
    }

    private void restart(int number) {
        String before = instances[number];
        if (before != null) {
            facts(0).add(new Entry(time, key("ack", "routes", "out", before), null));
            if (number % 10 == 0) {
                beat(number, time, true, lastWords);
            }
        }
        instances[number] = Uuid.randomUuid().toString();
        // Before it has joined its group, and after.
        acknowledge(number, "");
        acknowledge(number, "twin-kafka-out-0-" + UUID.randomUUID());
    }

    private void acknowledge(int number, String member) {
        facts(0).add(new Entry(
                time,
                key("ack", "routes", "out", instances[number]),
                fields(member, String.join("\n", orders), "", "", false, 0, 0, "", "")));
    }

    private void order() {
        String id = Uuid.randomUuid().toString();
        orders.add(id);
        facts(0).add(new Entry(time, key("order", "routes", "out", id), fields("RESUME", time, "operator", false)));
        if (orders.size() > ORDERS_KEPT) {
            facts(0).add(new Entry(time, key("order", "routes", "out", orders.remove(0)), null));
        }
        IntStream.range(0, INSTANCES).forEach(number -> acknowledge(number, "twin-kafka-out-0-" + UUID.randomUUID()));
    }

    private void dryRun() {
        String id = begin(true);
        ofMove(epoch % 2, key("move", NAME, id, "OFF", UUID.randomUUID()), fields("It was a dry run.", true));
    }

    /** A command first deletes what earlier moves have left, but for the places that stand. */
    private String begin(boolean dryRun) {
        for (int cluster = 0; cluster < 2; cluster++) {
            List<String> leftovers = ofMoves.get(cluster).stream()
                    .filter(key -> key.startsWith(key("move")) || !key.contains(lastMove))
                    .toList();
            for (String key : leftovers) {
                facts(cluster).add(new Entry(time, key, null));
                ofMoves.get(cluster).remove(key);
            }
        }
        String id = Uuid.randomUuid().toString();
        ofMove(epoch % 2, key("move", NAME, id, "CHECK"), fields(epoch + 1, "command-" + id, 30_000, dryRun));
        return id;
    }

    private void move() {
        int source = epoch % 2;
        String id = begin(false);
        ofMove(source, key("move", NAME, id, "PAUSE"), "");
        String places = fields("1f:3", "2e:4")
                + IntStream.range(0, 100)
                        .mapToObj(
                                partition -> " " + fields(partition, "123456789:123456789:" + time + "/123456999/100"))
                        .collect(Collectors.joining());
        for (int cluster = 0; cluster < 2; cluster++) {
            for (int group = 0; group < GROUPS; group++) {
                ofMove(cluster, key("place", NAME, id, "group" + group, "topic" + group), places);
                for (int partition = 0; partition < 100; partition++) {
                    ofMove(cluster, key("passed", NAME, id, "group" + group, "topic" + group, partition), "");
                }
            }
        }
        ofMove(source, key("move", NAME, id, "HOLD"), "");
        ofMove(source, key("move", NAME, id, "COMMIT"), fields(time, "", clusterIds.get(1 - source)));
        epoch++;
        lastMove = id;
        activate(id);
    }

    private void ofMove(int cluster, String key, String value) {
        facts(cluster).add(new Entry(time, key, value));
        ofMoves.get(cluster).add(key);
    }

    private void activate(String move) {
        for (int cluster = 0; cluster < 2; cluster++) {
            facts(cluster)
                    .add(new Entry(
                            time,
                            key("active", NAME, epoch, time),
                            fields(
                                    cluster == epoch % 2 ? "here" : "other",
                                    "planned",
                                    time,
                                    "",
                                    move,
                                    clusterIds.get(epoch % 2))));
        }
    }

    private static String key(Object... fields) {
        return "twin1 " + fields(fields);
    }

    private static String fields(Object... fields) {
        return Stream.of(fields)
                .map(field -> URLEncoder.encode(field.toString(), UTF_8))
                .collect(Collectors.joining(" "));
    }
}
