package dev.twinkafka.runner;

import dev.twinkafka.internal.config.InvalidSettingException;
import dev.twinkafka.internal.support.Printable;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A connector's settings in Kafka Connect. A file that knows its worker's settings adds them under {@code worker.}. */
record MirrorMakerConnector(String location, Map<String, String> config) {

    static final String CLASS = "connector.class";
    static final String SOURCE = "MirrorSource";
    static final String CHECKPOINT = "MirrorCheckpoint";

    /**
     * All that a file holds, of any class.
     *
     * @throws InvalidSettingException if it holds none
     */
    static List<MirrorMakerConnector> in(String location, List<MirrorMakerDocument> documents) {
        List<MirrorMakerDocument> entries = documents.stream()
                .flatMap(MirrorMakerConnector::entries)
                .filter(entry -> entry.value() instanceof Map)
                .toList();
        List<MirrorMakerConnector> found =
                entries.stream().flatMap(MirrorMakerConnector::of).toList();
        if (found.isEmpty()) {
            throw new InvalidSettingException(
                    location + " seems to be " + guess(documents, entries) + ".", MirrorMakerDocument.ACCEPTED);
        }
        return found;
    }

    /** Opens an array, Kubernetes' list, and Connect's answer that has a field for each connector. */
    private static Stream<MirrorMakerDocument> entries(MirrorMakerDocument document) {
        if (document.value() instanceof List) {
            return document.items().stream();
        }
        if (document.has("items")) {
            return document.get("items").items().stream();
        }
        if (document.value() instanceof Map
                && document.fields().values().stream().anyMatch(field -> field.has("info"))) {
            return document.fields().values().stream()
                    .filter(field -> field.has("info"))
                    .map(field -> field.get("info"));
        }
        return Stream.of(document);
    }

    private static Stream<MirrorMakerConnector> of(MirrorMakerDocument entry) {
        if (entry.has("kind")) {
            return StrimziResource.connectors(entry).stream();
        }
        MirrorMakerDocument settings = entry.has(CLASS) ? entry : entry.get("config");
        if (!settings.has(CLASS)) {
            return Stream.empty();
        }
        Map<String, String> config = settings.settings();
        entry.get("name").text().ifPresent(name -> config.put("name", name));
        return Stream.of(new MirrorMakerConnector(entry.location(), config));
    }

    private static String guess(List<MirrorMakerDocument> documents, List<MirrorMakerDocument> entries) {
        List<String> kinds = entries.stream()
                .flatMap(entry -> entry.get("kind").text().stream())
                .distinct()
                .toList();
        if (kinds.contains("KafkaMirrorMaker")) {
            return "a resource of the old MirrorMaker, for which the runner takes --consumer.config, --producer.config and --include";
        }
        if (!kinds.isEmpty()) {
            return "Kubernetes resources of the kind " + Printable.of(String.join(", ", kinds), 200);
        }
        if (entries.stream().anyMatch(entry -> entry.has("error_code"))) {
            return "an error that Kafka Connect answered with";
        }
        if (entries.stream()
                .anyMatch(entry -> entry.has("tasks")
                        || entry.fields().values().stream().anyMatch(field -> field.has("status")))) {
            return "the status of connectors, without the settings that /connectors?expand=info gives";
        }
        if (!entries.isEmpty()) {
            return "JSON or YAML with no " + CLASS + " and no kind";
        }
        return documents.stream()
                        .flatMap(MirrorMakerConnector::entries)
                        .anyMatch(entry -> entry.value() instanceof String)
                ? "a list of names, without the settings that /connectors?expand=info gives"
                : "an empty list";
    }

    /** Empty if the file leaves it to the request's address. */
    String name() {
        return get("name");
    }

    String get(String key) {
        return config.getOrDefault(key, "").strip();
    }

    /** Connect also knows a class by its simple name, with or without the last word. */
    boolean is(String type) {
        return get(CLASS).matches("(org\\.apache\\.kafka\\.connect\\.mirror\\.)?" + type + "(Connector)?")
                && !get("enabled").equalsIgnoreCase("false");
    }

    /** Leaves out the settings, which may hold secrets. */
    @Override
    public String toString() {
        return Printable.of(name().isEmpty() ? location : name(), 200);
    }
}
