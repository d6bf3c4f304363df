package dev.twinkafka.runner;

import dev.twinkafka.internal.cluster.settings.Addresses;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** The client settings that an {@code mm2.properties} gives one cluster. */
record MirrorMakerClients(
        String address, Map<String, String> common, Map<String, String> consumer, Map<String, String> producer) {

    /** A route sets these itself. */
    private static final Pattern FIXED = Pattern.compile(
            "group\\..*|client\\.id|enable\\.auto\\.commit|(key|value)\\.(de)?serializer|transactional\\.id|allow\\.auto\\.create\\.topics");

    /**
     * @param flowsOut the flows that read it, whose consumer settings it takes
     * @param flowsIn those that write it
     */
    static MirrorMakerClients of(
            MirrorMakerProperties file, String alias, List<String> flowsOut, List<String> flowsIn) {
        Map<String, String> common =
                file.take("", (key, value) -> isConnection(key) || key.startsWith("config.providers"));
        common.putAll(file.take(alias + ".", (key, value) -> isConnection(key)));
        String address = common.remove(Addresses.KEY);
        if (address == null || address.isBlank()) {
            throw file.wrong(alias + "." + Addresses.KEY, null, "the cluster " + alias + " has no address", "Add it.");
        }
        Map<String, String> consumer = new TreeMap<>();
        flowsOut.forEach(flow -> consumer.putAll(client(file, flow + ".consumer.")));
        consumer.putAll(client(file, alias + ".consumer."));
        flowsOut.forEach(flow -> consumer.putAll(client(file, flow + ".source.consumer.")));
        Map<String, String> producer = client(file, alias + ".producer.");
        flowsIn.forEach(flow -> producer.putAll(client(file, flow + ".producer.override.")));
        return new MirrorMakerClients(address, common, consumer, producer);
    }

    private static boolean isConnection(String key) {
        return key.equals(Addresses.KEY) || key.matches("(security|sasl|ssl)\\..*");
    }

    private static Map<String, String> client(MirrorMakerProperties file, String prefix) {
        Map<String, String> settings = file.take(prefix, (key, value) -> switch (key) {
            case "isolation.level" -> value.equals("read_committed");
            case "auto.offset.reset" -> value.equals("earliest");
            case "acks" -> value.matches("all|-1");
            case "poll.timeout.ms" -> false;
            default -> !FIXED.matcher(key).matches() && !key.startsWith("override.");
        });
        settings.keySet().removeAll(Set.of("isolation.level", "auto.offset.reset", "acks"));
        return settings;
    }
}
