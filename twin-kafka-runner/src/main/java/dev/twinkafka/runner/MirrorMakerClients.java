package dev.twinkafka.runner;

import dev.twinkafka.internal.cluster.settings.Addresses;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;

/** The client settings that an {@code mm2.properties} gives one cluster. */
record MirrorMakerClients(
        String address, Map<String, String> common, Map<String, String> consumer, Map<String, String> producer) {

    /** A route sets these itself, or they are not a client's. */
    private static final Pattern FIXED = Pattern.compile(
            "group\\..*|client\\.id|enable\\.auto\\.commit|(key|value)\\.(de)?serializer|transactional\\.id|allow\\.auto\\.create\\.topics"
                    + "|isolation\\.level|auto\\.offset\\.reset|acks|poll\\.timeout\\.ms|override\\..*");

    /** @param flows all that run */
    static MirrorMakerClients of(MirrorMakerProperties file, String alias, List<MirrorMakerFlow> flows) {
        Map<String, String> common = file.take("", key -> isConnection(key) || key.startsWith("config.providers"));
        common.putAll(file.take(alias + ".", MirrorMakerClients::isConnection));
        String address = common.get(Addresses.KEY);
        if (address == null || address.isBlank()) {
            throw file.wrong(alias + "." + Addresses.KEY, null, "the cluster " + alias + " has no address", "Add it.");
        }
        Map<String, String> consumer = shared(
                file,
                alias + ".consumer.",
                flows.stream().filter(flow -> flow.from().equals(alias)).toList(),
                flow -> {
                    Map<String, String> settings =
                            file.take(flow + ".source.cluster.", MirrorMakerClients::isConnection);
                    settings.putAll(client(file, flow + ".consumer."));
                    // The cluster's own connection outranks those two.
                    settings.keySet().removeAll(common.keySet());
                    settings.putAll(client(file, alias + ".consumer."));
                    settings.putAll(client(file, flow + ".source.consumer."));
                    return settings;
                });
        Map<String, String> producer = shared(
                file,
                alias + ".producer.",
                flows.stream().filter(flow -> flow.to().equals(alias)).toList(),
                flow -> {
                    Map<String, String> settings = client(file, alias + ".producer.");
                    settings.putAll(client(file, flow + ".producer.override."));
                    return settings;
                });
        common.remove(Addresses.KEY);
        return new MirrorMakerClients(address, common, consumer, producer);
    }

    /** Routes share a cluster's client settings, so flows may differ only in those that tune a client. */
    private static Map<String, String> shared(
            MirrorMakerProperties file,
            String prefix,
            List<MirrorMakerFlow> flows,
            Function<MirrorMakerFlow, Map<String, String>> ofFlow) {
        Map<String, String> all = new TreeMap<>(client(file, prefix));
        flows.forEach(flow -> all.putAll(ofFlow.apply(flow)));
        for (String key : all.keySet()) {
            if ((isConnection(key) || key.equals("interceptor.classes"))
                    && flows.stream()
                            .anyMatch(flow -> !Objects.equals(ofFlow.apply(flow).get(key), all.get(key)))) {
                throw file.wrong(
                        prefix + key,
                        null,
                        "the flows " + flows + " differ in " + key + ", and routes share a cluster's client settings",
                        "Set it there for all of them, or give each flow a file and a runner of its own.");
            }
        }
        return all;
    }

    static boolean isConnection(String key) {
        return key.equals(Addresses.KEY) || key.matches("(security|sasl|ssl)\\..*");
    }

    private static Map<String, String> client(MirrorMakerProperties file, String prefix) {
        return file.take(prefix, key -> !FIXED.matcher(key).matches());
    }
}
