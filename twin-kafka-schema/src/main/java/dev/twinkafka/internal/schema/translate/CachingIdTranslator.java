package dev.twinkafka.internal.schema.translate;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.schema.IdTranslator;
import dev.twinkafka.internal.schema.wire.BodyCheck;
import dev.twinkafka.internal.schema.wire.Frame;
import dev.twinkafka.internal.schema.wire.Part;
import dev.twinkafka.internal.schema.wire.SchemaCaches;
import dev.twinkafka.internal.schema.wire.SchemaId;
import dev.twinkafka.internal.support.BoundedCache;
import dev.twinkafka.schema.RegisteredSchema;
import dev.twinkafka.schema.SchemaDefinition;
import dev.twinkafka.schema.SchemaException;
import dev.twinkafka.schema.SchemaType;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/** Asks the registries on first sight of an id. After that, a record costs two map look-ups and one copy. */
public final class CachingIdTranslator implements IdTranslator {

    /** A rough measure of an outline, against the text that it was made from. */
    private static final int OUTLINE_BYTES_PER_CHAR = 4;

    private final SchemaCarrier carrier;

    private final Part part;

    private final SubjectStrategy strategy;

    private final BoundedCache<CacheKey, CachedSchema> cache;

    public CachingIdTranslator(SchemaCarrier carrier, Part part, SubjectStrategy strategy, Duration ttl) {
        this.carrier = carrier;
        this.part = part;
        this.strategy = strategy;
        this.cache = SchemaCaches.bounded(carrier.source().cacheBytes(), ttl, (key, cached) -> cached.bytes());
    }

    @Override
    public byte[] translate(String sourceTopic, String targetTopic, Headers headers, byte[] data) {
        Frame frame = Frame.read(part, headers, data);
        CacheKey key = new CacheKey(sourceTopic, targetTopic, frame.id(), frame.mayBeChance());
        CachedSchema cached = cache.get(key, () -> load(key));
        BodyCheck check = cached.check();
        if (check != null && !check.passes(frame)) {
            throw new SchemaException(
                    "The " + part + " has no schema frame: it begins like one, but schema " + frame.id()
                            + " is not one of subject '" + part.subjectOf(sourceTopic)
                            + "', and the rest does not parse under it.",
                    null);
        }
        boolean subjectPerMessage = strategy != SubjectStrategy.TOPIC
                && cached.schema().definition().type() == SchemaType.PROTOBUF;
        List<Integer> message = subjectPerMessage ? frame.messageIndexes() : List.of();
        SchemaId targetId = cached.targetIds().get(message);
        if (targetId == null) {
            targetId = carry(key, cached.schema(), message);
            cached.targetIds().put(message, targetId);
        }
        return frame.withId(targetId, headers);
    }

    private CachedSchema load(CacheKey key) {
        SourceSchemas source = carrier.source();
        String subject = part.subjectOf(key.sourceTopic());
        RegisteredSchema schema = key.id().fetch(source.registry(), subject);
        SchemaDefinition definition = schema.definition();
        long bytes = SchemaCaches.bytesOf(definition);
        // An encrypted body parses under nothing, and its schema is never carried.
        if (!key.mayBeChance() || definition.hasEncryptionRules() || source.belongsTo(schema, subject)) {
            return new CachedSchema(schema, null, bytes, new ConcurrentHashMap<>());
        }
        Collection<String> references = source.referencedTexts(schema).values();
        long chars = definition.text().length()
                + references.stream().mapToLong(String::length).sum();
        return new CachedSchema(
                schema,
                new BodyCheck(definition, references),
                bytes + OUTLINE_BYTES_PER_CHAR * chars,
                new ConcurrentHashMap<>());
    }

    private SchemaId carry(CacheKey key, RegisteredSchema schema, List<Integer> message) {
        RegisteredSchema carried = carrier.carry(
                schema,
                strategy.placement(key.sourceTopic(), key.targetTopic(), part, schema.definition(), message),
                subject -> strategy.referenceSubject(subject, key.sourceTopic(), key.targetTopic()));
        UUID guid = carried.guid();
        return key.id() instanceof SchemaId.Guid && guid != null
                ? new SchemaId.Guid(guid)
                : new SchemaId.Numeric(requireNonNull(carried.id()));
    }

    /** The source topic picks the id's context, and the target topic its new subject. */
    private record CacheKey(String sourceTopic, String targetTopic, SchemaId id, boolean mayBeChance) {}

    /** @param check what each body must pass; null where the id alone proves a frame */
    private record CachedSchema(
            RegisteredSchema schema, @Nullable BodyCheck check, long bytes, Map<List<Integer>, SchemaId> targetIds) {}
}
