package dev.twinkafka.internal.path.transform;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.ClusterPair;
import dev.twinkafka.internal.path.buffer.BufferedRecord;
import dev.twinkafka.internal.path.buffer.TargetRecord;
import dev.twinkafka.internal.provenance.Provenance;
import dev.twinkafka.internal.route.Action;
import dev.twinkafka.internal.route.Bindings;
import dev.twinkafka.internal.route.Destination;
import dev.twinkafka.internal.route.RecordFault;
import dev.twinkafka.internal.route.RecordHandler;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.route.RuleInput;
import dev.twinkafka.internal.route.Rules;
import dev.twinkafka.internal.route.Template;
import dev.twinkafka.internal.route.TopicNames;
import dev.twinkafka.internal.schema.Schemas;
import dev.twinkafka.internal.status.Outcome;
import dev.twinkafka.internal.status.RouteMetrics;
import dev.twinkafka.internal.topic.LoopGuard;
import dev.twinkafka.internal.topic.TargetLink;
import dev.twinkafka.internal.topic.TargetTopics;
import dev.twinkafka.internal.tracing.BridgeTracing;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;

/** Works out what one source record becomes. Safe for many threads; both clusters' identities must be known. */
public final class RecordTransformer {

    /** What is the same for every record of a topic. */
    private static final class PerTopic {

        final LoopGuard loops;

        final Bindings bindings;

        /** Set on a route whose target follows from the topic alone, so that no record has to work it out. */
        volatile @Nullable TargetLink fixedLink;

        PerTopic(LoopGuard loops, Bindings bindings) {
            this.loops = loops;
            this.bindings = bindings;
        }
    }

    /** What is known of a record by the time its destination is. */
    private record RoutedRecord(
            BufferedRecord buffered,
            PerTopic perTopic,
            @Nullable Provenance history,
            Destination destination,
            Map<String, String> captures) {

        Bindings bindings() {
            return perTopic.bindings.with(buffered.record.headers(), captures);
        }
    }

    private static final BufferedRecord.Result LOOPED = BufferedRecord.Result.leftOut(Outcome.LOOPED);

    private static final BufferedRecord.Result FILTERED = BufferedRecord.Result.leftOut(Outcome.FILTERED);

    private final Route route;

    private final Cluster source;

    private final Cluster target;

    private final TargetTopics targets;

    private final SchemaSteps schemas;

    private final ContextHeaders contextHeaders;

    private final RouteMetrics metrics;

    private final boolean fixedTarget;

    private final Map<String, PerTopic> topics = new ConcurrentHashMap<>();

    public RecordTransformer(
            Route route,
            ClusterPair clusters,
            Schemas schemas,
            BridgeTracing tracing,
            TargetTopics targets,
            RouteMetrics metrics) {
        this.route = route;
        this.source = clusters.source();
        this.target = clusters.target();
        this.targets = targets;
        this.schemas = new SchemaSteps(route, schemas);
        this.contextHeaders = new ContextHeaders(route, target.headerNames(), tracing);
        this.metrics = metrics;
        this.fixedTarget = route.fixedDestination() != null;
    }

    public SchemaIdWarning schemaIds() {
        return schemas.untranslated();
    }

    /** On a plain route, a record with none of these headers only gains its provenance. */
    public Set<String> headersActedOn() {
        return Stream.concat(
                        contextHeaders.traceHeaders(),
                        route.writesProvenance() ? Stream.of(Provenance.HEADER) : Stream.empty())
                .collect(Collectors.toSet());
    }

    /** Ends the attempt, now or when a handler's stage completes. Never throws. */
    public void process(BufferedRecord.Attempt attempt) {
        try {
            follow(attempt);
        } catch (RuntimeException | Error e) {
            attempt.fail(TransformErrors.of(e));
        }
    }

    private void follow(BufferedRecord.Attempt attempt) {
        BufferedRecord buffered = attempt.buffered();
        ConsumerRecord<byte[], byte[]> record = buffered.record;
        PerTopic perTopic = perTopic(record.topic());
        Provenance history = route.writesProvenance() ? perTopic.loops.history(record) : null;
        if (perTopic.loops.wouldLoopToCluster(history)) {
            attempt.succeed(LOOPED);
            return;
        }
        if (route.migration().isPastEnd(record.timestamp())) {
            attempt.succeed(FILTERED);
            return;
        }
        SchemaSteps.Payload payload = schemas.payloadOf(record);
        Action action = route.rules().otherwise();
        Map<String, String> captures = Map.of();
        if (route.rules().conditional()) {
            Rules.Match match = route.rules()
                    .decide(new RuleInput(record, payload::bytes, route.limits().json()));
            action = match.action();
            captures = match.captures();
        }
        if (action instanceof Destination destination) {
            RoutedRecord routed = new RoutedRecord(buffered, perTopic, history, destination, captures);
            RecordHandler handler = destination.handler();
            if (history != null
                    && !destination.handlerChoosesTopic()
                    && perTopic.loops.wouldLoopTo(history, targets.locationOf(topicOf(routed)))) {
                attempt.succeed(LOOPED);
            } else if (handler == null) {
                contextHeaders.startTrace(buffered, false);
                attempt.succeed(write(routed, List.of(payload.input(destination).unchanged())));
            } else {
                call(attempt, handler, payload.input(destination), drafts -> write(routed, drafts));
            }
        } else if (action instanceof Action.Task task) {
            call(attempt, task.handler(), payload.input(null), drafts -> FILTERED);
        } else if (action == Action.Terminal.DROP) {
            attempt.succeed(FILTERED);
        } else {
            throw RecordFault.permanent("The record matched a rule that ends in fail");
        }
    }

    private void call(
            BufferedRecord.Attempt attempt,
            RecordHandler handler,
            RecordHandler.Input input,
            Function<List<RecordHandler.Draft>, BufferedRecord.Result> then) {
        contextHeaders.startTrace(attempt.buffered(), true);
        long calledAt = System.nanoTime();
        attempt.enterHandler(calledAt);
        contextHeaders.inScope(attempt.buffered(), () -> handler.handle(input)).whenComplete((drafts, failure) -> {
            attempt.leaveHandler();
            metrics.handled(System.nanoTime() - calledAt);
            try {
                if (failure == null) {
                    attempt.succeed(then.apply(drafts));
                } else {
                    attempt.fail(TransformErrors.ofHandler(failure));
                }
            } catch (RuntimeException | Error e) {
                attempt.fail(TransformErrors.of(e));
            }
        });
    }

    private BufferedRecord.Result write(RoutedRecord routed, List<RecordHandler.Draft> drafts) {
        if (drafts.size() == 1) {
            TargetRecord only = output(routed, drafts.get(0), 0);
            return only == null ? LOOPED : new BufferedRecord.Result(List.of(only), Outcome.COPIED);
        }
        List<TargetRecord> outputs = IntStream.range(0, drafts.size())
                .mapToObj(index -> output(routed, drafts.get(index), index))
                .filter(Objects::nonNull)
                .toList();
        return drafts.isEmpty()
                ? FILTERED
                : outputs.isEmpty() ? LOOPED : new BufferedRecord.Result(outputs, Outcome.COPIED);
    }

    /** Null if the record has been in its target before. */
    private @Nullable TargetRecord output(RoutedRecord routed, RecordHandler.Draft draft, int index) {
        BufferedRecord buffered = routed.buffered();
        ConsumerRecord<byte[], byte[]> record = buffered.record;
        Destination destination = routed.destination();
        TargetLink link = linkFor(routed, draft.topic());
        if (link == null) {
            return null;
        }
        List<Header> headers = contextHeaders.rewrite(buffered, draft);
        Template keyTemplate = destination.key();
        byte[] key = draft.key();
        if (key == null) {
            key = keyTemplate != null ? keyTemplate.render(routed.bindings()).getBytes(UTF_8) : record.key();
            if (keyTemplate != null) {
                // Spring's headers that name the type of the key that is gone.
                headers.removeIf(header ->
                        header.key().startsWith("__Key_") || header.key().equals("spring.message.key.type"));
            }
        }
        key = schemas.key(record, link.target(), headers, key);
        byte[] value = schemas.value(record, link.target(), destination, headers, draft.value());
        if (route.writesProvenance()) {
            headers.removeIf(header -> header.key().equals(Provenance.HEADER));
            headers.add(new RecordHeader(
                    Provenance.HEADER,
                    Provenance.write(
                            routed.history(),
                            buffered.topic,
                            routed.perTopic().loops.source(),
                            record,
                            route.writesRuns()
                                    ? Provenance.flagsBesideRuns(buffered.replayed)
                                    : Provenance.flags(buffered.replayed, index),
                            link.place(),
                            key,
                            value)));
        }
        Long timestamp = draft.timestamp();
        if (timestamp == null && record.timestamp() >= 0) {
            timestamp = record.timestamp();
        }
        return new TargetRecord(
                buffered,
                link,
                new TargetRecord.Content(key, value, headers, timestamp, draft.partition()),
                destination.partitioning());
    }

    private @Nullable TargetLink linkFor(RoutedRecord routed, @Nullable String handlersTopic) {
        PerTopic perTopic = routed.perTopic();
        TargetLink link = perTopic.fixedLink;
        if (link != null) {
            return link;
        }
        String topic = handlersTopic != null ? TopicNames.require(handlersTopic) : topicOf(routed);
        if (routed.history() != null && perTopic.loops.wouldLoopTo(routed.history(), targets.locationOf(topic))) {
            return null;
        }
        link = targets.link(routed.buffered().record.topic(), topic, routed.destination(), handlersTopic != null);
        if (fixedTarget) {
            perTopic.fixedLink = link;
        }
        return link;
    }

    private static String topicOf(RoutedRecord routed) {
        TargetLink fixed = routed.perTopic().fixedLink;
        return fixed != null ? fixed.target() : routed.destination().topicFor(routed.bindings());
    }

    private PerTopic perTopic(String topic) {
        PerTopic perTopic = topics.get(topic);
        return perTopic != null
                ? perTopic
                : topics.computeIfAbsent(
                        topic,
                        name -> new PerTopic(
                                new LoopGuard(route, name, source, target),
                                Bindings.ofTopic(
                                        name, source.alias(), route.source().topics())));
    }
}
