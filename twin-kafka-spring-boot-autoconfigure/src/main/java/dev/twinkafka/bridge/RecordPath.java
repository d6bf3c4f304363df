package dev.twinkafka.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.twinkafka.cluster.Cluster;
import dev.twinkafka.mirror.Link;
import dev.twinkafka.mirror.LoopGuard;
import dev.twinkafka.mirror.Provenance;
import dev.twinkafka.mirror.TargetTopics;
import dev.twinkafka.route.Action;
import dev.twinkafka.route.Bindings;
import dev.twinkafka.route.Destination;
import dev.twinkafka.route.RecordFault;
import dev.twinkafka.route.RecordHandler;
import dev.twinkafka.route.Route;
import dev.twinkafka.route.RuleInput;
import dev.twinkafka.route.Rules;
import dev.twinkafka.route.Template;
import dev.twinkafka.route.TopicNames;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;

/** Works out what one source record becomes. Safe for many threads; both clusters' identities must be known. */
final class RecordPath {

    /** What is the same for every record of a topic. */
    private static final class TopicFacts {

        final LoopGuard loops;

        final Bindings bindings;

        /** Set on a route whose target follows from the topic alone, so that no record has to work it out. */
        volatile @Nullable Link fixedLink;

        TopicFacts(LoopGuard loops, Bindings bindings) {
            this.loops = loops;
            this.bindings = bindings;
        }
    }

    /** What is known of a record by the time its destination is. */
    private record Journey(
            Transfer transfer,
            TopicFacts facts,
            @Nullable Provenance history,
            Destination destination,
            Map<String, String> captures) {

        Bindings bindings() {
            return facts.bindings.with(transfer.record.headers(), captures);
        }
    }

    private static final Transfer.Result LOOPED = Transfer.Result.leftOut(Outcome.LOOPED);

    private static final Transfer.Result FILTERED = Transfer.Result.leftOut(Outcome.FILTERED);

    private final Route route;

    private final Cluster source;

    private final Cluster target;

    private final TargetTopics targets;

    private final SchemaSteps schemas;

    private final ContextHeaders contextHeaders;

    private final RouteMetrics metrics;

    private final boolean fixedTarget;

    private final Map<String, TopicFacts> topics = new ConcurrentHashMap<>();

    RecordPath(
            Route route,
            Cluster source,
            Cluster target,
            BridgeServices services,
            TargetTopics targets,
            RouteMetrics metrics) {
        this.route = route;
        this.source = source;
        this.target = target;
        this.targets = targets;
        this.schemas = new SchemaSteps(route, services.schemas());
        this.contextHeaders = new ContextHeaders(route, target.headerNames(), services.tracing());
        this.metrics = metrics;
        this.fixedTarget = route.fixedDestination() != null;
    }

    /** Ends the attempt, now or when a handler's stage completes. Never throws. */
    void process(Transfer.Attempt attempt) {
        try {
            follow(attempt);
        } catch (RuntimeException | Error e) {
            attempt.fail(Faults.of(e));
        }
    }

    private void follow(Transfer.Attempt attempt) {
        Transfer transfer = attempt.transfer();
        ConsumerRecord<byte[], byte[]> record = transfer.record;
        TopicFacts facts = factsOf(record.topic());
        Provenance history = route.writesProvenance() ? facts.loops.history(record) : null;
        if (facts.loops.barsCluster(history)) {
            attempt.succeed(LOOPED);
            return;
        }
        SchemaSteps.Payload payload = schemas.payloadOf(record);
        Action action = route.rules().otherwise();
        Map<String, String> captures = Map.of();
        if (route.rules().conditional()) {
            Rules.Match match = route.rules()
                    .decide(new RuleInput(record, payload::bytes, route.pace().json()));
            action = match.action();
            captures = match.captures();
        }
        if (action instanceof Destination destination) {
            Journey journey = new Journey(transfer, facts, history, destination, captures);
            RecordHandler handler = destination.handler();
            if (history != null
                    && !destination.handlerChoosesTopic()
                    && facts.loops.bars(history, targets.placeOf(topicOf(journey)))) {
                attempt.succeed(LOOPED);
            } else if (handler == null) {
                contextHeaders.startTrace(transfer, false);
                attempt.succeed(
                        write(journey, List.of(payload.input(destination).unchanged())));
            } else {
                call(attempt, handler, payload.input(destination), drafts -> write(journey, drafts));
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
            Transfer.Attempt attempt,
            RecordHandler handler,
            RecordHandler.Input input,
            Function<List<RecordHandler.Draft>, Transfer.Result> then) {
        contextHeaders.startTrace(attempt.transfer(), true);
        long calledAt = System.nanoTime();
        attempt.enterHandler(calledAt);
        contextHeaders.inScope(attempt.transfer(), () -> handler.handle(input)).whenComplete((drafts, failure) -> {
            attempt.leaveHandler();
            metrics.handled(System.nanoTime() - calledAt);
            try {
                if (failure == null) {
                    attempt.succeed(then.apply(drafts));
                } else {
                    attempt.fail(Faults.ofHandler(failure));
                }
            } catch (RuntimeException | Error e) {
                attempt.fail(Faults.of(e));
            }
        });
    }

    private Transfer.Result write(Journey journey, List<RecordHandler.Draft> drafts) {
        if (drafts.size() == 1) {
            Outgoing only = outgoing(journey, drafts.get(0), 0);
            return only == null ? LOOPED : new Transfer.Result(List.of(only), Outcome.COPIED);
        }
        List<Outgoing> outputs = IntStream.range(0, drafts.size())
                .mapToObj(index -> outgoing(journey, drafts.get(index), index))
                .filter(Objects::nonNull)
                .toList();
        return drafts.isEmpty() ? FILTERED : outputs.isEmpty() ? LOOPED : new Transfer.Result(outputs, Outcome.COPIED);
    }

    /** Null if the record has been in its target before. */
    private @Nullable Outgoing outgoing(Journey journey, RecordHandler.Draft draft, int index) {
        Transfer transfer = journey.transfer();
        ConsumerRecord<byte[], byte[]> record = transfer.record;
        Destination destination = journey.destination();
        Link link = linkFor(journey, draft.topic());
        if (link == null) {
            return null;
        }
        List<Header> headers = contextHeaders.rewrite(transfer, draft);
        Template keyTemplate = destination.key();
        byte[] key = draft.key();
        if (key == null) {
            key = keyTemplate != null ? keyTemplate.render(journey.bindings()).getBytes(UTF_8) : record.key();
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
                            journey.history(),
                            transfer.topic,
                            journey.facts().loops.source(),
                            record,
                            Provenance.flags(transfer.replayed, index),
                            link.place(),
                            key,
                            value)));
        }
        Long timestamp = draft.timestamp();
        if (timestamp == null && record.timestamp() >= 0) {
            timestamp = record.timestamp();
        }
        return new Outgoing(
                transfer,
                link,
                new Outgoing.Content(key, value, headers, timestamp, draft.partition()),
                destination.partitioning());
    }

    private @Nullable Link linkFor(Journey journey, @Nullable String handlersTopic) {
        TopicFacts facts = journey.facts();
        Link link = facts.fixedLink;
        if (link != null) {
            return link;
        }
        String topic = handlersTopic != null ? TopicNames.require(handlersTopic) : topicOf(journey);
        if (journey.history() != null && facts.loops.bars(journey.history(), targets.placeOf(topic))) {
            return null;
        }
        link = targets.link(journey.transfer().record.topic(), topic, journey.destination(), handlersTopic != null);
        if (fixedTarget) {
            facts.fixedLink = link;
        }
        return link;
    }

    private static String topicOf(Journey journey) {
        Link fixed = journey.facts().fixedLink;
        return fixed != null ? fixed.target() : journey.destination().topicFor(journey.bindings());
    }

    private TopicFacts factsOf(String topic) {
        TopicFacts facts = topics.get(topic);
        return facts != null
                ? facts
                : topics.computeIfAbsent(
                        topic,
                        name -> new TopicFacts(
                                new LoopGuard(
                                        route,
                                        name,
                                        source.identity().orElseThrow(),
                                        target.identity().orElseThrow()),
                                Bindings.ofTopic(
                                        name, source.alias(), route.source().topics())));
    }
}
