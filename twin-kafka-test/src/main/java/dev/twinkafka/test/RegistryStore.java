package dev.twinkafka.test;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** The subjects and schemas of a {@link LocalRegistry}. */
final class RegistryStore {

    static final JsonMapper JSON = JsonMapper.shared();

    private static final Pattern CONTEXT = Pattern.compile("^:\\.[^:]*:");

    private static final String OWN_VERSION = "confluent:version";

    private final List<Version> versions = new ArrayList<>();

    private final int firstId;

    private final @Nullable Path file;

    RegistryStore(int firstId, @Nullable Path file) {
        this.firstId = firstId;
        this.file = file;
        if (file != null && Files.exists(file)) {
            versions.addAll(List.of(JSON.readValue(file, Version[].class)));
        }
    }

    synchronized Version register(String subject, JsonNode request) {
        ObjectNode content = content(request);
        for (JsonNode reference : content.path("references")) {
            String name = reference.path("subject").asString();
            String qualified = context(name).isEmpty() ? context(subject) + name : name;
            if (live(qualified)
                    .noneMatch(v -> v.version() == reference.path("version").asInt())) {
                throw new RegistryError(42201, "Invalid schema: reference " + reference + " is not registered");
            }
        }
        return live(subject).filter(v -> v.holds(content)).findFirst().orElseGet(() -> add(subject, content));
    }

    synchronized Version lookUp(String subject, JsonNode request, boolean deletedToo) {
        ObjectNode content = content(request);
        return inAnyContext(
                subject,
                name -> versions(name, deletedToo).stream()
                        .filter(v -> v.holds(content))
                        .findFirst()
                        .orElseThrow(RegistryStore::noSchema));
    }

    /** As in Confluent's registry, what a subject with no context lacks is looked for in every other context. */
    synchronized Version inAnyContext(String subject, Function<String, Version> find) {
        try {
            return find.apply(subject);
        } catch (RegistryError miss) {
            for (Version other : versions) {
                if (!context(other.subject()).isEmpty() && other.subject().equals(context(other.subject()) + subject)) {
                    try {
                        return find.apply(other.subject());
                    } catch (RegistryError another) {
                        continue;
                    }
                }
            }
            throw miss;
        }
    }

    /** As in Confluent's registry, a subject with no context also finds an id that it holds in another one. */
    synchronized Version byId(int id, String subject) {
        List<Version> users = versions.stream().filter(v -> v.id() == id).toList();
        return Stream.of(
                        users.stream().filter(v -> v.subject().equals(subject)),
                        users.stream().filter(v -> v.subject().equals(context(v.subject()) + subject)),
                        users.stream().filter(v -> context(v.subject()).equals(context(subject))))
                .flatMap(Function.identity())
                .findFirst()
                .orElseThrow(RegistryStore::noSchema);
    }

    synchronized Version byGuid(String guid) {
        return versions.stream().filter(v -> v.guid().equals(guid)).findFirst().orElseThrow(RegistryStore::noSchema);
    }

    /** The id that a GUID has in each context. */
    synchronized List<Map<String, Object>> idsOf(String guid) {
        return versions.stream()
                .filter(v -> v.guid().equals(guid))
                .map(v -> Map.<String, Object>of(
                        "context",
                        context(v.subject()).isEmpty()
                                ? "."
                                : context(v.subject()).replace(":", ""),
                        "id",
                        v.id()))
                .distinct()
                .toList();
    }

    synchronized List<Version> usersOf(Version schema) {
        return inContextOf(schema.subject())
                .filter(v -> v.id() == schema.id() && !v.deleted())
                .toList();
    }

    synchronized List<String> subjects() {
        return versions.stream()
                .filter(v -> !v.deleted())
                .map(Version::subject)
                .distinct()
                .sorted()
                .toList();
    }

    synchronized List<Version> versions(String subject, boolean deletedToo) {
        List<Version> found = versions.stream()
                .filter(v -> v.subject().equals(subject) && (deletedToo || !v.deleted()))
                .toList();
        if (found.isEmpty()) {
            throw new RegistryError(40401, "Subject '" + subject + "' not found.");
        }
        return found;
    }

    Version version(String subject, String version, boolean deletedToo) {
        List<Version> all = versions(subject, deletedToo);
        if (version.equals("latest") || version.equals("-1")) {
            return all.get(all.size() - 1);
        }
        return all.stream()
                .filter(v -> version.equals(String.valueOf(v.version())))
                .findFirst()
                .orElseThrow(() -> new RegistryError(40402, "Version " + version + " not found."));
    }

    synchronized List<Version> softDelete(String subject) {
        List<Version> deleted = versions(subject, false);
        versions.replaceAll(
                v -> deleted.contains(v) ? new Version(v.subject(), v.version(), v.id(), v.content(), true) : v);
        save();
        return deleted;
    }

    private Version add(String subject, ObjectNode content) {
        int number =
                (int) versions.stream().filter(v -> v.subject().equals(subject)).count() + 1;
        if (content.at("/metadata/properties") instanceof ObjectNode properties && properties.has(OWN_VERSION)) {
            properties.put(OWN_VERSION, String.valueOf(number));
        }
        int id = inContextOf(subject)
                .filter(v -> v.content().equals(content))
                .mapToInt(Version::id)
                .findFirst()
                .orElseGet(
                        () -> inContextOf(subject).mapToInt(Version::id).max().orElse(firstId - 1) + 1);

        Version added = new Version(subject, number, id, content, false);
        versions.add(added);
        save();
        return added;
    }

    private void save() {
        if (file != null) {
            try {
                Files.createDirectories(file.toAbsolutePath().getParent());
                Path draft = Files.write(Path.of(file + ".tmp"), JSON.writeValueAsBytes(versions));
                Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
            } catch (IOException ex) {
                throw new UncheckedIOException(ex);
            }
        }
    }

    private Stream<Version> live(String subject) {
        return versions.stream().filter(v -> v.subject().equals(subject) && !v.deleted());
    }

    private Stream<Version> inContextOf(String subject) {
        return versions.stream().filter(v -> context(v.subject()).equals(context(subject)));
    }

    private static String context(String subject) {
        Matcher context = CONTEXT.matcher(subject);
        return context.find() ? context.group() : "";
    }

    /** What makes two schemas the same. Layout does not count in those written as JSON. */
    private static ObjectNode content(JsonNode request) {
        String type =
                request.hasNonNull("schemaType") ? request.get("schemaType").asString() : "AVRO";
        String text = request.path("schema").asString("");
        if (text.isBlank()) {
            throw new RegistryError(42201, "Invalid schema: it is empty");
        }
        ObjectNode content = JSON.createObjectNode();
        try {
            content.put(
                    "schema",
                    type.equals("PROTOBUF") ? text : JSON.readTree(text).toString());
        } catch (JacksonException ex) {
            throw new RegistryError(42201, "Invalid schema: " + ex.getOriginalMessage());
        }
        if (!type.equals("AVRO")) {
            content.put("schemaType", type);
        }
        for (String part : List.of("references", "metadata", "ruleSet")) {
            if (!request.path(part).isEmpty()) {
                content.set(part, request.get(part));
            }
        }
        return content;
    }

    private static RegistryError noSchema() {
        return new RegistryError(40403, "Schema not found");
    }

    record Version(String subject, int version, int id, ObjectNode content, boolean deleted) {

        /** A request may leave out the version number that the registry keeps in the metadata. */
        boolean holds(ObjectNode other) {
            if (content.equals(other)) {
                return true;
            }
            ObjectNode bare = content.deepCopy();
            if (bare.at("/metadata/properties") instanceof ObjectNode properties
                    && properties.without(OWN_VERSION).isEmpty()
                    && bare.withObjectProperty("metadata").without("properties").isEmpty()) {
                bare.remove("metadata");
            }
            return bare.equals(other);
        }

        String guid() {
            return UUID.nameUUIDFromBytes(content.toString().getBytes(UTF_8)).toString();
        }
    }
}
