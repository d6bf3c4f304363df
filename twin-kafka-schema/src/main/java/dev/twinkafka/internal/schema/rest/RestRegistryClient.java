package dev.twinkafka.internal.schema.rest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.schema.wire.SchemaCaches;
import dev.twinkafka.internal.schema.wire.Subjects;
import dev.twinkafka.internal.support.BoundedCache;
import dev.twinkafka.schema.RegisteredSchema;
import dev.twinkafka.schema.SchemaDefinition;
import dev.twinkafka.schema.SchemaException;
import dev.twinkafka.schema.SchemaNotFoundException;
import dev.twinkafka.schema.SchemaReference;
import dev.twinkafka.schema.SchemaRegistryClient;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.util.StringUtils;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** The client of one identity at one registry, with caches of its own. */
public final class RestRegistryClient implements SchemaRegistryClient {

    private static final Duration RACE_PAUSE = Duration.ofMillis(50);

    private final ReentrantLock registering = new ReentrantLock();

    private final String name;

    private final RegistrySettings settings;

    private final RegistryTransport transport;

    private final String context;

    private final BoundedCache<CacheKey, RegisteredSchema> schemas;

    /** Apart, because the answer changes. */
    private final BoundedCache<CacheKey, RegisteredSchema> latest;

    /** @param cluster the alias of the cluster that the registry belongs to */
    public RestRegistryClient(
            String cluster, RegistrySettings settings, @Nullable SslBundles bundles, ClassLoader loader) {
        this.name = "the " + cluster + " schema registry (" + settings.href() + ")";
        this.settings = settings;
        this.transport = new RegistryTransport(cluster, name, settings, bundles, loader);
        this.context = settings.contextPrefix();
        this.schemas = cache(settings.cacheTtl());
        this.latest = cache(Collections.min(
                List.of(settings.cacheTtl(), settings.keys().duration("cache.latest.ttl", Duration.ofSeconds(5)))));
    }

    public RegistrySettings settings() {
        return settings;
    }

    /** Asks for nothing in particular, to learn whether the registry answers and takes the credentials. */
    public void probe() {
        transport.probe("/subjects?limit=1");
    }

    @Override
    public RegisteredSchema schemaById(int id, @Nullable String subject) {
        return schemas.get(new CacheKey(subject, id), () -> {
            String scope = qualified(requireNonNullElse(subject, ""));
            String path = "/schemas/ids/" + id + (scope.isEmpty() ? "" : "?subject=" + encode(scope));
            // The subject that was asked with says nothing of the schema but its context.
            String known = Subjects.contextOf(scope).isEmpty() ? null : Subjects.contextOf(scope);
            RegisteredSchema found = fetch(path, "schema id " + id, id, known);
            if (!Objects.equals(found.id(), id)) {
                throw transport.unavailable("gave schema " + found.id() + " when asked for id " + id);
            }
            return found;
        });
    }

    @Override
    public RegisteredSchema schemaByGuid(UUID guid) {
        return schemas.get(new CacheKey(null, guid), () -> {
            RegisteredSchema found =
                    fetch("/schemas/guids/" + guid, "schema GUID " + guid + ", or does not support GUIDs", null, null);
            String subject =
                    found.subject() == null && !found.definition().references().isEmpty()
                            ? foreignContextOf(guid)
                            : found.subject();
            return new RegisteredSchema(found.definition(), found.id(), guid, subject, found.version());
        });
    }

    @Override
    public RegisteredSchema schemaByVersion(String subject, String version) {
        boolean newest = version.equalsIgnoreCase(LATEST) || version.equals("-1");
        return (newest ? latest : schemas).get(new CacheKey(subject, version), () -> {
            if (!newest && !version.matches("[1-9]\\d{0,8}")) {
                throw new SchemaException(
                        "Version '" + version + "' of subject '" + subject
                                + "' is neither a number from 1 nor 'latest'.",
                        null);
            }
            return fetchVersion(qualified(subject), newest ? LATEST : version, "");
        });
    }

    @Override
    public RegisteredSchema referenced(RegisteredSchema owner, SchemaReference reference) {
        String ownersContext = Subjects.contextOf(requireNonNullElse(owner.subject(), ""));
        return version(Subjects.inContext(ownersContext, reference.subject()), reference.version());
    }

    @Override
    public Optional<RegisteredSchema> lookUp(String subject, SchemaDefinition schema) {
        CacheKey key = new CacheKey(subject, schema);
        RegisteredSchema known = schemas.getIfPresent(key);
        if (known != null) {
            return Optional.of(known);
        }
        Optional<RegisteredSchema> found = lookUp(subject, schema, "");
        found.ifPresent(answer -> schemas.put(key, answer));
        return found;
    }

    /** As {@link #lookUp}, but a version that was deleted softly counts too. Never cached. */
    public Optional<RegisteredSchema> lookUpEvenIfDeleted(String subject, SchemaDefinition schema) {
        return lookUp(subject, schema, "?deleted=true");
    }

    /** A subject's version numbers, lowest first; none if there is no such subject. Never cached. */
    public List<Integer> versions(String subject, boolean deletedToo) {
        return transport
                .call(path(qualified(subject)) + "/versions?deleted=" + deletedToo, null)
                .map(numbers -> parsed(() -> numbers.asArray()
                        .valueStream()
                        .map(JsonNode::intValue)
                        .sorted()
                        .toList()))
                .orElse(List.of());
    }

    /** One version of a subject, even if it has been deleted softly. */
    public RegisteredSchema version(String subject, int number) {
        String qualified = qualified(subject);
        return schemas.get(
                new CacheKey(qualified, new AnyVersion(number)),
                () -> fetchVersion(qualified, number < 0 ? LATEST : String.valueOf(number), "?deleted=true"));
    }

    /** The compatibility level that is set on the subject itself. Never cached. */
    public Optional<String> ownLevel(String subject) {
        return levelAt("/config/" + encode(qualified(subject)));
    }

    /** The level that the subject's next version must meet: its own, its context's or the registry's. */
    public String level(String subject) {
        return levelAt("/config/" + encode(qualified(subject)) + "?defaultToGlobal=true")
                .or(() -> levelAt("/config"))
                .orElseThrow(() -> transport.unavailable("tells no compatibility level"));
    }

    public void setLevel(String subject, String level) {
        transport.put("/config/" + encode(qualified(subject)), Map.of("compatibility", level));
    }

    private Optional<String> levelAt(String path) {
        return transport
                .call(path, null)
                .flatMap(config -> config.path("compatibilityLevel").stringValueOpt());
    }

    @Override
    public int register(String subject, SchemaDefinition schema) {
        JsonNode answer = post(path(qualified(subject)) + "/versions", schema)
                .orElseThrow(() -> transport.unavailable("lacks a schema that subject '" + subject + "' refers to"));
        latest.clear();
        return parsed(() -> answer.required("id").intValue());
    }

    @Override
    public List<String> subjects() {
        return transport
                .call("/subjects" + (context.isEmpty() ? "" : "?subjectPrefix=" + encode(context)), null)
                .map(names -> parsed(
                        () -> names.valueStream().map(JsonNode::stringValue).toList()))
                .orElse(List.of());
    }

    @Override
    public String toString() {
        return name;
    }

    /**
     * Apicurio answers 409 to the loser of two registrations at once, as it does to an incompatible
     * schema. So this client sends one at a time, and believes a refusal only when it is repeated.
     */
    private Optional<JsonNode> post(String path, SchemaDefinition schema) {
        registering.lock();
        try {
            try {
                return transport.call(path, SchemaJson.write(schema));
            } catch (SchemaException perhapsARace) {
                LockSupport.parkNanos(RACE_PAUSE.toNanos());
                return transport.call(path, SchemaJson.write(schema));
            }
        } finally {
            registering.unlock();
        }
    }

    private Optional<RegisteredSchema> lookUp(String subject, SchemaDefinition schema, String query) {
        return transport
                .call(path(qualified(subject)) + query, SchemaJson.write(schema))
                .map(answer -> parsed(() -> SchemaJson.registered(
                        answer.has("schema") ? SchemaJson.definition(answer) : schema,
                        answer,
                        answer.required("id").intValue(),
                        qualified(subject))))
                .filter(found -> isInContextOf(qualified(subject), found));
    }

    /** When a subject misses, Confluent's registry searches its other contexts, where ids mean other schemas. */
    private boolean isInContextOf(String asked, RegisteredSchema found) {
        String implied = settings.urlContextPrefix();
        return Subjects.shareContext(
                Subjects.inContext(implied, asked),
                Subjects.inContext(implied, requireNonNullElse(found.subject(), asked)));
    }

    /** A GUID is found in any context, and its references are relative to that one. Null if it is this client's. */
    private @Nullable String foreignContextOf(UUID guid) {
        List<String> contexts;
        try {
            contexts = transport.call("/schemas/guids/" + guid + "/ids", null).stream()
                    .flatMap(JsonNode::valueStream)
                    .flatMap(use -> use.path("context").stringValueOpt().stream())
                    .map(each -> ":" + each + ":")
                    .toList();
        } catch (RequestDeniedException denied) {
            return null;
        }
        String own = context.isEmpty() ? settings.urlContextPrefix() : context;
        return contexts.isEmpty() || contexts.stream().anyMatch(each -> Subjects.shareContext(each, own))
                ? null
                : contexts.get(0);
    }

    private RegisteredSchema fetchVersion(String subject, String version, String query) {
        RegisteredSchema found = fetch(
                path(subject) + "/versions/" + version + query,
                "subject '" + subject + "' with version " + version,
                null,
                subject);
        if (found.id() == null) {
            throw transport.unavailable("gave no id for subject '" + subject + "'");
        }
        if (!isInContextOf(subject, found)) {
            throw notFound("subject '" + subject + "' with version " + version + " in this context, only '"
                    + found.subject() + "'");
        }
        return found;
    }

    private RegisteredSchema fetch(String path, String what, @Nullable Integer id, @Nullable String subject) {
        JsonNode answer = transport.call(path, null).orElseThrow(() -> notFound(what));
        return parsed(() -> SchemaJson.registered(SchemaJson.definition(answer), answer, id, subject));
    }

    private <T> T parsed(Supplier<T> reader) {
        try {
            return reader.get();
        } catch (JacksonException | IllegalArgumentException ex) {
            throw transport.unavailable("gave an answer that is not a registry's. Check "
                    + settings.keys().fullName("url"));
        }
    }

    private SchemaNotFoundException notFound(String what) {
        return new SchemaNotFoundException(StringUtils.capitalize(name) + " has no " + what + ".");
    }

    private String qualified(String subject) {
        return Subjects.inContext(context, subject);
    }

    private BoundedCache<CacheKey, RegisteredSchema> cache(Duration ttl) {
        return SchemaCaches.bounded(
                settings.cacheBytes(),
                ttl,
                (key, answer) -> SchemaCaches.bytesOf(answer.definition())
                        + (key.about() instanceof SchemaDefinition asked ? SchemaCaches.bytesOf(asked) : 0));
    }

    private static String path(String subject) {
        if (subject.isBlank() || subject.equals(".") || subject.equals("..")) {
            throw new SchemaException("'" + subject + "' cannot be a subject.", null);
        }
        return "/subjects/" + encode(subject);
    }

    private static String encode(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }

    /** @param about an id, a GUID, a version or a definition */
    private record CacheKey(@Nullable String subject, Object about) {}

    private record AnyVersion(int number) {}
}
