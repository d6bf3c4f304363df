package dev.twinkafka.schema.rest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.twinkafka.Internal;
import dev.twinkafka.schema.RegisteredSchema;
import dev.twinkafka.schema.SchemaDefinition;
import dev.twinkafka.schema.SchemaException;
import dev.twinkafka.schema.SchemaNotFoundException;
import dev.twinkafka.schema.SchemaReference;
import dev.twinkafka.schema.SchemaRegistryClient;
import dev.twinkafka.schema.wire.Subjects;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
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
@Internal
public final class RestRegistryClient implements SchemaRegistryClient {

    private static final int MAX_CACHED = 5_000;

    private static final Duration RACE_PAUSE = Duration.ofMillis(50);

    private final ReentrantLock registering = new ReentrantLock();

    private final String name;

    private final RegistrySettings settings;

    private final RegistryTransport transport;

    private final String context;

    private final Cache<Question, RegisteredSchema> settled;

    /** Apart, because the answer changes. */
    private final Cache<Question, RegisteredSchema> latest;

    /** @param cluster the alias of the cluster that the registry belongs to */
    public RestRegistryClient(
            String cluster, RegistrySettings settings, @Nullable SslBundles bundles, ClassLoader loader) {
        this.name = "the " + cluster + " schema registry (" + settings.href() + ")";
        this.settings = settings;
        this.transport = new RegistryTransport(name, settings, bundles, loader);
        this.context = settings.contextPrefix();
        this.settled = cache(settings.cacheTtl());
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
        return cached(settled, new Question(subject, id), () -> {
            String scope = qualified(requireNonNullElse(subject, ""));
            String path = "/schemas/ids/" + id + (scope.isEmpty() ? "" : "?subject=" + encode(scope));
            // The subject that was asked with says nothing of the schema but its context.
            String known = Subjects.contextOf(scope).isEmpty() ? null : Subjects.contextOf(scope);
            return fetch(path, "schema id " + id, id, known);
        });
    }

    @Override
    public RegisteredSchema schemaByGuid(UUID guid) {
        return cached(settled, new Question(null, guid), () -> {
            RegisteredSchema found =
                    fetch("/schemas/guids/" + guid, "schema GUID " + guid + ", or does not support GUIDs", null, null);
            return new RegisteredSchema(found.definition(), found.id(), guid, found.subject(), found.version());
        });
    }

    @Override
    public RegisteredSchema schemaByVersion(String subject, String version) {
        boolean newest = version.equalsIgnoreCase(LATEST) || version.equals("-1");
        return cached(newest ? latest : settled, new Question(subject, version), () -> {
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
        String subject = qualified(
                Subjects.inContext(Subjects.contextOf(requireNonNullElse(owner.subject(), "")), reference.subject()));
        return cached(
                settled,
                new Question(subject, reference),
                () -> fetchVersion(
                        subject,
                        reference.version() < 0 ? LATEST : String.valueOf(reference.version()),
                        "?deleted=true"));
    }

    @Override
    public Optional<RegisteredSchema> lookUp(String subject, SchemaDefinition schema) {
        Question question = new Question(subject, schema);
        return Optional.ofNullable(settled.getIfPresent(question))
                .or(() -> transport
                        .call(path(qualified(subject)), SchemaJson.write(schema))
                        .map(answer -> {
                            RegisteredSchema found = parsed(() -> SchemaJson.registered(
                                    answer.has("schema") ? SchemaJson.definition(answer) : schema,
                                    answer,
                                    answer.required("id").intValue(),
                                    subject));
                            settled.put(question, found);
                            return found;
                        }));
    }

    @Override
    public int register(String subject, SchemaDefinition schema) {
        JsonNode answer = post(path(qualified(subject)) + "/versions", schema)
                .orElseThrow(() -> notFound("schema that subject '" + subject + "' refers to"));
        latest.invalidateAll();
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

    private RegisteredSchema fetchVersion(String subject, String version, String query) {
        RegisteredSchema found = fetch(
                path(subject) + "/versions/" + version + query,
                "subject '" + subject + "' with version " + version,
                null,
                subject);
        if (found.id() == null) {
            throw transport.unavailable("gave no id for subject '" + subject + "'");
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

    /** It loads outside the cache's lock, so that in an outage callers time out together and not in turn. */
    private static RegisteredSchema cached(
            Cache<Question, RegisteredSchema> cache, Question question, Supplier<RegisteredSchema> load) {
        RegisteredSchema schema = cache.getIfPresent(question);
        if (schema == null) {
            schema = load.get();
            cache.put(question, schema);
        }
        return schema;
    }

    private static Cache<Question, RegisteredSchema> cache(Duration ttl) {
        return Caffeine.newBuilder()
                .maximumSize(MAX_CACHED)
                .expireAfterWrite(ttl)
                .build();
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

    /** @param about an id, a GUID, a version, a reference or a definition */
    private record Question(@Nullable String subject, Object about) {}
}
