package dev.twinkafka.test;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.test.RegistryStore.Version;
import java.net.URI;
import java.net.URLDecoder;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The part of Confluent's REST API that serializers and twin-kafka use. */
final class RegistryApi {

    private final RegistryStore store;

    private final boolean guids;

    /** Compatibility levels by subject, and the global one under the empty name. */
    private final Map<String, String> levels = new ConcurrentHashMap<>();

    RegistryApi(RegistryStore store, boolean guids) {
        this.store = store;
        this.guids = guids;
    }

    /** Returns the answer's body, as anything that maps to JSON. */
    Object answer(String method, URI uri, JsonNode body) {
        List<String> path = Stream.of(uri.getRawPath().split("/"))
                .filter(part -> !part.isEmpty())
                .map(part -> URLDecoder.decode(part.replace("+", "%2B"), UTF_8))
                .toList();
        boolean deletedToo = parameter(uri, "deleted").equals("true");
        String subject = parameter(uri, "subject");
        return switch (method + " " + shape(path)) {
            case "GET " -> Map.of();
            case "GET config" -> level("", true);
            case "GET config/*" ->
                level(path.get(1), parameter(uri, "defaultToGlobal").equals("true"));
            case "PUT config", "PUT config/*" -> {
                levels.put(
                        path.size() > 1 ? path.get(1) : "",
                        body.path("compatibility").asString());
                yield body;
            }
            case "GET schemas/types" -> List.of("AVRO", "JSON", "PROTOBUF");
            case "GET schemas/ids/*" -> describe(store.byId(id(path.get(2)), subject));
            case "GET schemas/ids/*/versions" ->
                store.usersOf(store.byId(id(path.get(2)), subject)).stream()
                        .map(v -> Map.of("subject", v.subject(), "version", v.version()))
                        .toList();
            case "GET schemas/ids/*/subjects" ->
                store.usersOf(store.byId(id(path.get(2)), subject)).stream()
                        .map(Version::subject)
                        .toList();
            case "GET schemas/guids/*" -> {
                if (!guids) {
                    throw notFound();
                }
                yield describe(store.byGuid(path.get(2))).without(List.of("subject", "version", "id"));
            }
            case "GET schemas/guids/*/ids" -> store.idsOf(path.get(2));
            case "GET subjects" -> store.subjects();
            case "POST subjects/*" -> describe(store.lookUp(path.get(1), body, deletedToo));
            case "DELETE subjects/*" -> numbers(store.softDelete(path.get(1)));
            case "GET subjects/*/versions" -> numbers(store.versions(path.get(1), deletedToo));
            case "POST subjects/*/versions" -> describe(store.register(path.get(1), body));
            case "GET subjects/*/versions/*" ->
                describe(store.inAnyContext(path.get(1), name -> store.version(name, path.get(3), deletedToo)));
            default -> throw notFound();
        };
    }

    private Map<String, String> level(String subject, boolean orGlobal) {
        String level = levels.getOrDefault(subject, orGlobal ? levels.getOrDefault("", "NONE") : null);
        if (level == null) {
            throw new RegistryError(40408, "The subject has no compatibility level of its own");
        }
        return Map.of("compatibilityLevel", level);
    }

    private ObjectNode describe(Version version) {
        ObjectNode answer = version.content()
                .deepCopy()
                .put("subject", version.subject())
                .put("version", version.version())
                .put("id", version.id());
        return guids ? answer.put("guid", version.guid()) : answer;
    }

    /** The path with a star for each name or number in it. */
    private static String shape(List<String> path) {
        int firstVariable = path.indexOf("schemas") == 0 ? 2 : 1;
        return IntStream.range(0, path.size())
                .mapToObj(i -> i >= firstVariable && (i - firstVariable) % 2 == 0 ? "*" : path.get(i))
                .collect(Collectors.joining("/"));
    }

    private static String parameter(URI uri, String name) {
        return Stream.of(requireNonNullElse(uri.getRawQuery(), "").split("&"))
                .filter(pair -> pair.startsWith(name + "="))
                .map(pair -> URLDecoder.decode(pair.substring(name.length() + 1), UTF_8))
                .findFirst()
                .orElse("");
    }

    private static int id(String text) {
        try {
            return Integer.parseInt(text);
        } catch (NumberFormatException ex) {
            throw notFound();
        }
    }

    private static List<Integer> numbers(List<Version> versions) {
        return versions.stream().map(Version::version).toList();
    }

    private static RegistryError notFound() {
        return new RegistryError(404, "HTTP 404 Not Found");
    }
}
