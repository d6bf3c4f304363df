package dev.twinkafka.schema.translate;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.twinkafka.Internal;
import dev.twinkafka.schema.IdTranslator;
import dev.twinkafka.schema.RegisteredSchema;
import dev.twinkafka.schema.SchemaType;
import dev.twinkafka.schema.wire.Frame;
import dev.twinkafka.schema.wire.Part;
import dev.twinkafka.schema.wire.SchemaId;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.header.Headers;

/** Asks the registries on first sight of an id. After that, a record costs two map look-ups and one copy. */
@Internal
public final class CachingIdTranslator implements IdTranslator {

    private static final int MAX_CROSSINGS = 10_000;

    private final SchemaCarrier carrier;

    private final Part part;

    private final SubjectStrategy strategy;

    private final Cache<Crossing, Known> crossings;

    public CachingIdTranslator(SchemaCarrier carrier, Part part, SubjectStrategy strategy, Duration ttl) {
        this.carrier = carrier;
        this.part = part;
        this.strategy = strategy;
        this.crossings = Caffeine.newBuilder()
                .maximumSize(MAX_CROSSINGS)
                .expireAfterWrite(ttl)
                .build();
    }

    @Override
    public byte[] translate(String sourceTopic, String targetTopic, Headers headers, byte[] data) {
        Frame frame = Frame.read(part, headers, data);
        Crossing crossing = new Crossing(sourceTopic, targetTopic, frame.id());
        Known known = crossings.getIfPresent(crossing);
        if (known == null) {
            known = new Known(carrier.read(frame.id(), part.subjectOf(sourceTopic)), new ConcurrentHashMap<>());
            crossings.put(crossing, known);
        }
        boolean subjectPerMessage =
                strategy != SubjectStrategy.TOPIC && known.schema().definition().type() == SchemaType.PROTOBUF;
        List<Integer> message = subjectPerMessage ? frame.messageIndexes() : List.of();
        SchemaId targetId = known.targetIds().get(message);
        if (targetId == null) {
            targetId = carry(crossing, known.schema(), message);
            known.targetIds().put(message, targetId);
        }
        return frame.withId(targetId, headers);
    }

    private SchemaId carry(Crossing crossing, RegisteredSchema schema, List<Integer> message) {
        RegisteredSchema carried = carrier.carry(
                schema,
                strategy.subject(crossing.targetTopic(), part, schema.definition(), message),
                subject -> strategy.referenceSubject(subject, crossing.sourceTopic(), crossing.targetTopic()));
        UUID guid = carried.guid();
        return crossing.id() instanceof SchemaId.Guid && guid != null
                ? new SchemaId.Guid(guid)
                : new SchemaId.Numeric(requireNonNull(carried.id()));
    }

    /** The source topic picks the id's context, and the target topic its new subject. */
    private record Crossing(String sourceTopic, String targetTopic, SchemaId id) {}

    private record Known(RegisteredSchema schema, Map<List<Integer>, SchemaId> targetIds) {}
}
